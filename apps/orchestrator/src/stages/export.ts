import { type Split, UserError } from "@tasteloop/core";
import { preferencePairs, questionRowOf, writeRelease } from "@tasteloop/formats/release";
import { acceptedMembers, type Member, membersById, trainableIds } from "@tasteloop/store/releases";
import type { Job } from "../job.ts";
import { findRelease } from "./release.ts";
import { eachQuestion, headerOf, questionPages, type StoredQuestion } from "./release-questions.ts";

export interface Exported {
  release: string;
  questions: number;
  /** Questions of the other splits. */
  leftOut: number;
}

export interface ExportedRows {
  pages: AsyncIterable<object[]>;
  leftOut: number;
}

function idsOf(members: readonly Member[]): string[] {
  return members.map(({ id }) => id);
}

/** The layout's files are named `test`, so they hold nothing that a student or a preference export has. */
export async function exportRelease(job: Job, options: { folder: string; release?: string }): Promise<Exported> {
  const { name, header, forkIds } = await findRelease(job, options.release);
  const test = (await membersById(job.db, forkIds)).filter(({ split }) => split === "test");
  if (test.length === 0) {
    throw new UserError(`The release ${name} has no test question. Mine more tasks and release again.`);
  }
  await writeRelease(options.folder, header, eachQuestion(job, idsOf(test)));
  return { release: name, questions: test.length, leftOut: forkIds.length - test.length };
}

interface Selection {
  all: Member[];
  chosen: Member[];
  /** The release's, when one was named. */
  canary: string | undefined;
}

/** One split of a release, or of all accepted forks. `train` is only what a student may learn from. */
async function select(job: Job, release: string | undefined, split: Split): Promise<Selection> {
  const found = release === undefined ? undefined : await findRelease(job, release);
  const all = found ? await membersById(job.db, found.forkIds) : await acceptedMembers(job.db);
  const trainable = split === "train" ? await trainableIds(job.db) : undefined;
  const chosen = all.filter((member) => member.split === split && (trainable?.has(member.id) ?? true));
  return { all, chosen, canary: found?.header.canary };
}

function exported({ db }: Job, { all, chosen }: Selection, rowsOf: (page: StoredQuestion[]) => object[]): ExportedRows {
  async function* pages(): AsyncGenerator<object[]> {
    for await (const page of questionPages(db, idsOf(chosen))) yield rowsOf(page);
  }
  return { pages: pages(), leftOut: all.length - chosen.length };
}

export async function exportQuestions(
  job: Job,
  { release, split }: { release?: string; split: Split },
): Promise<ExportedRows> {
  const selection = await select(job, release, split);
  // Training rows carry no canary: a filter that honours it would drop them. Imported rows have their own.
  const needed = split !== "train" && selection.chosen.some(({ imported }) => !imported);
  const canary = needed ? (selection.canary ?? (await headerOf(job, idsOf(selection.all))).canary) : "";
  return exported(job, selection, (page) => page.map((one) => questionRowOf(one, one.published?.canary ?? canary)));
}

export async function exportPreferences(job: Job, options: { release?: string }): Promise<ExportedRows> {
  return exported(job, await select(job, options.release, "train"), preferencePairs);
}
