import { dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Outcome } from "@tasteloop/core";
import { laterOutcome, matchOutcomes, readOutcomes, type Skipped } from "@tasteloop/formats";
import { listTrajectories, setOutcomes, type TrajectoryLabels } from "@tasteloop/store/imports";
import type { Job } from "../job.ts";
import type { ImportOptions } from "./import.ts";

export interface OutcomeFile {
  path: string;
  /** False for a file that was only met in a folder. */
  named: boolean;
}

/** The imported runs that lie under these paths, or all of them when there is no path. */
async function* runsUnder(job: Job, scope: string[], status?: Outcome["status"]): AsyncGenerator<TrajectoryLabels> {
  const roots = new Set(scope);
  const isUnder = (path: string): boolean => roots.has(path) || (path !== dirname(path) && isUnder(dirname(path)));
  for await (const run of listTrajectories(job.db, { status, under: scope.length === 1 ? scope[0] : undefined })) {
    job.signal.throwIfAborted();
    if (run.path && (roots.size === 0 || isUnder(run.path))) yield run;
  }
}

/**
 * A file that the user names overrides the logs' own outcomes. One that was only met in a folder
 * fills in for the unscored runs of that folder, and is passed over when it is about other things.
 */
export async function attachOutcomes(
  job: Job,
  files: OutcomeFile[],
  scope: string[],
): Promise<{ matched: number; changed: number; skipped: Skipped[] }> {
  const total = { matched: 0, changed: 0, skipped: [] as Skipped[] };
  for (const { path, named } of files) {
    const { rows, skipped } = await readOutcomes(path);
    if (rows.length === 0) {
      if (named) total.skipped.push(...skipped);
      continue;
    }
    const runs = runsUnder(job, named ? scope : [dirname(path)]);
    const { matched, unclear, unmatched } = await matchOutcomes(path, rows, runs);
    const given = matched
      .filter(({ run }) => named || run.outcome.status === "unscored")
      .map(({ run, outcome }) => ({ id: run.id, before: run.outcome, outcome: laterOutcome(run.outcome, outcome) }));
    await setOutcomes(job.db, given, named);
    total.matched += matched.length;
    total.changed += given.filter(({ before, outcome }) => !isDeepStrictEqual(before, outcome)).length;
    if (named || matched.length + unclear.length > 0) total.skipped.push(...skipped, ...unclear);
    if (named) total.skipped.push(...unmatched);
  }
  return total;
}

/** Gives scores the directions that the user has stated, and says which still have none. */
export async function directScores(
  job: Job,
  directions: NonNullable<ImportOptions["directions"]>,
  scope: string[],
): Promise<{ matched: number; changed: number; notes: string[] }> {
  const stated = new Map(directions.map(({ metric, direction }) => [metric, direction]));
  const waiting = new Map<string, number>();
  const seen = new Set<string>();
  const changes: { id: string; outcome: Outcome }[] = [];
  let matched = 0;
  for await (const { id, outcome } of runsUnder(job, scope, "scored")) {
    if (outcome.status !== "scored") continue;
    const { metric } = outcome;
    const direction = stated.get(metric) ?? outcome.direction ?? stated.get(undefined);
    seen.add(metric);
    if (stated.has(metric) || stated.has(undefined)) matched++;
    if (!direction) waiting.set(metric, (waiting.get(metric) ?? 0) + 1);
    else if (direction !== outcome.direction) changes.push({ id, outcome: { ...outcome, direction } });
  }
  await setOutcomes(job.db, changes, false);
  const notes = [
    ...[...stated.keys()]
      .filter((metric) => metric && !seen.has(metric))
      .map((metric) => `No run has a score named "${metric}".`),
    ...[...waiting].map(
      ([metric, count]) =>
        `${count} scores of "${metric}" are not compared until you say which way is better: tasteloop import --direction "${metric}=higher" (or =lower)`,
    ),
  ];
  return { matched, changed: changes.length, notes };
}
