import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { type Direction, UserError } from "@tasteloop/core";
import type { Skipped } from "@tasteloop/formats";
import type { ReleasedFork } from "@tasteloop/formats/release";
import { exclusively, type Job } from "../job.ts";
import { attachOutcomes, directScores, type OutcomeFile } from "./import-outcomes.ts";
import { hubFolder, saveImportedRelease, saveQuestions } from "./import-questions.ts";
import { RunWriter } from "./import-runs.ts";
import { retractOverturned } from "./mine-retract.ts";

export interface ImportOptions {
  paths: string[];
  outcomes?: string[] | undefined;
  /** Without a metric, it is for the scores that have no direction yet. */
  directions?: { metric?: string | undefined; direction: Direction }[] | undefined;
  metric?: string | undefined;
  domain?: string | undefined;
  /** Files that need no second reading. */
  skip?: ReadonlySet<string>;
}

export interface ImportResult {
  /** Newly added, as are `questions`. */
  trajectories: number;
  questions: number;
  /** Runs and questions that were stored already. */
  known: number;
  /** Stored runs whose log has grown. */
  grown: number;
  /** Stored runs that gained an outcome or a direction, or whose outcome changed. */
  outcomes: number;
  skipped: Skipped[];
  /** What is left for the user to say. */
  notes: string[];
  /** False when no path held anything that could be used. */
  usable: boolean;
}

const QUESTION_BATCH = 200;
const MAX_SKIPPED = 10_000;

async function importAll(
  job: Job,
  paths: string[],
  files: OutcomeFile[],
  options: ImportOptions,
): Promise<ImportResult> {
  const writer = new RunWriter(job.db, options.metric !== undefined);
  const skipped: Skipped[] = [];
  const questions: ReleasedFork[] = [];
  const count = { read: 0, questions: 0, skipped: 0 };
  const scope = new Set<string>();
  try {
    // Loaded apart, so that the thread gets a file of its own in the build.
    const { readInThread } = await import("./import-thread.ts");
    for await (const [path, found] of readInThread(paths, { ...options, signal: job.signal })) {
      if (found.kind === "run") await writer.add(found.run);
      else if (found.kind === "question") questions.push(found.question);
      else if (found.kind === "release") count.questions += (await saveImportedRelease(job, found.release)).added;
      else if (found.kind === "outcomes") files.push(found);
      else if (++count.skipped <= MAX_SKIPPED) skipped.push({ path: found.path, reason: found.reason });
      if (questions.length >= QUESTION_BATCH) count.questions += (await saveQuestions(job, questions.splice(0))).added;
      if (found.kind !== "outcomes" || !found.named) scope.add(path);
      if (found.kind === "outcomes" || found.kind === "skipped") continue;
      count.read += found.kind === "release" ? found.release.questions.length : 1;
      job.report({ stage: "import", message: "read", done: count.read });
    }
  } finally {
    await writer.finish();
  }
  count.questions += (await saveQuestions(job, questions)).added;
  const attached = await attachOutcomes(job, files, [...scope]);
  const directed = await directScores(job, options.directions ?? [], [...scope]);
  const unlisted = count.skipped - skipped.length;
  const { added, grown } = writer.counts;
  const outcomes = writer.counts.outcomes + attached.changed + directed.changed;
  if (outcomes > 0) await retractOverturned(job);
  return {
    trajectories: added,
    questions: count.questions,
    known: count.read - added - count.questions,
    grown,
    outcomes,
    skipped: [...skipped, ...attached.skipped],
    notes: [...writer.notes, ...directed.notes, ...(unlisted > 0 ? [`${unlisted} more faults are not listed.`] : [])],
    usable: count.read + attached.matched + directed.matched > 0,
  };
}

/** Imports runs, questions and outcomes. It can be stopped and run again: nothing is stored twice. */
export async function importPaths(job: Job, options: ImportOptions): Promise<ImportResult> {
  const paths: string[] = [];
  for (const path of options.paths) paths.push((await hubFolder(job, path)) ?? resolve(job.dir, path));
  const outcomes = (options.outcomes ?? []).map((path) => resolve(job.dir, path));
  const missing = [...paths, ...outcomes].find((path) => !existsSync(path));
  if (missing) throw new UserError(`${missing} does not exist. Name a file or folder to import.`);
  if (paths.length + outcomes.length + (options.directions?.length ?? 0) === 0) {
    throw new UserError("Name a file or folder to import, such as: tasteloop import ./runs");
  }
  const files = outcomes.map((path) => ({ path, named: true }));
  return exclusively(job, "import", () => importAll(job, paths, files, options));
}
