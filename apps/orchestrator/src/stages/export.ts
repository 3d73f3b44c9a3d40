import { type Split, UserError } from "@tasteloop/core";
import { freezeRelease, preferencePairs, questionRowOf, writeRelease } from "@tasteloop/formats/release";
import { loadTrainingForks } from "@tasteloop/store/forks";
import type { Job } from "../job.ts";
import { acceptedQuestions, type OpenRelease, openRelease } from "./release.ts";

export interface Exported {
  release: string;
  questions: number;
  /** Questions of the other splits. */
  leftOut: number;
}

export interface ExportedRows {
  rows: object[];
  leftOut: number;
}

/** The layout's files are named `test`, so they hold nothing that a student or a preference export has. */
export async function exportRelease(job: Job, options: { folder: string; release?: string }): Promise<Exported> {
  const { name, header, questions } = await openRelease(job, options.release);
  const test = questions.filter(({ split }) => split === "test");
  if (test.length === 0)
    throw new UserError(`The release ${name} has no test question. Mine more tasks and release again.`);
  await writeRelease(options.folder, header, test);
  return { release: name, questions: test.length, leftOut: questions.length - test.length };
}

async function releaseOrAccepted(job: Job, release?: string): Promise<OpenRelease> {
  if (release !== undefined) return openRelease(job, release);
  const questions = await acceptedQuestions(job);
  return { name: "", header: freezeRelease("", questions), questions };
}

/** Leaves out `train` forks whose task an imported benchmark asks about. */
async function onlySplit(job: Job, { questions }: OpenRelease, split: Split): Promise<OpenRelease["questions"]> {
  if (split !== "train") return questions.filter((question) => question.split === split);
  const trainable = new Set((await loadTrainingForks(job.db)).map(({ id }) => id));
  return questions.filter(({ fork }) => trainable.has(fork.id));
}

export async function exportQuestions(job: Job, options: { release?: string; split: Split }): Promise<ExportedRows> {
  const source = await releaseOrAccepted(job, options.release);
  const chosen = await onlySplit(job, source, options.split);
  // Training rows carry no canary: a filter that honours it would drop them.
  const canary = options.split === "train" ? "" : source.header.canary;
  const rows = chosen.map((question) => questionRowOf(question, question.published?.canary ?? canary));
  return { rows, leftOut: source.questions.length - rows.length };
}

export async function exportPreferences(job: Job, options: { release?: string }): Promise<ExportedRows> {
  const source = await releaseOrAccepted(job, options.release);
  const rows = preferencePairs(await onlySplit(job, source, "train"));
  return { rows, leftOut: source.questions.length - rows.length };
}
