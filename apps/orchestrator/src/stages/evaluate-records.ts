import { readFile } from "node:fs/promises";
import { isAbsolute } from "node:path";
import { hashOf, messageOf, type Split, UserError } from "@tasteloop/core";
import { type AnswerLog, questionSetOf, Run, type SavedAnswer } from "@tasteloop/eval";
import type { Db } from "@tasteloop/store";
import { type AnswerRow, listRuns, loadAnswers, loadRun, saveAnswers, saveRun } from "@tasteloop/store/evaluations";
import { coalesce } from "../model-pool/coalesce.ts";

export interface StoredRun {
  id: string;
  run: Run;
}

/** Answers that arrive during one write share the next, so a fast endpoint does not wait for a commit each. */
export function answerLog(db: Db): AnswerLog {
  const waiting: AnswerRow[] = [];
  const write = coalesce(() => saveAnswers(db, waiting.splice(0)));
  return {
    load: async (key: string): Promise<SavedAnswer[]> => (await loadAnswers(db, key)) as SavedAnswer[],
    save(key: string, answer: SavedAnswer): Promise<void> {
      waiting.push({ key, ...answer });
      return write();
    },
  };
}

/** A complete run's id covers its answers, so it never changes. An incomplete one is replaced by its next try. */
export async function keepRun(db: Db, run: Run, split: Split): Promise<StoredRun> {
  const questionSet = questionSetOf(run);
  const places = run.stopped ? null : run.results.map(({ answers }) => answers.map((answer) => answer?.place));
  const id = hashOf(run.model, run.protocol, questionSet, places).slice(0, 12);
  if (run.results.length > 0)
    await saveRun(db, { id, model: run.model, questionSet, split, complete: !run.stopped, run });
  return { id, run };
}

export async function storedRun(db: Db, id: string): Promise<Run> {
  return (await loadRun(db, id)) as Run;
}

/** The text of a file that the user named. */
export async function readNamed(path: string): Promise<string> {
  try {
    return new TextDecoder().decode(await readFile(path));
  } catch (error) {
    throw new UserError(`Cannot read ${path}. Check its name. (${messageOf(error)})`);
  }
}

async function readRun(path: string): Promise<Run> {
  const text = await readNamed(path);
  try {
    return Run.parse(JSON.parse(text));
  } catch {
    throw new UserError(
      `${path} is not a run.json from \`tasteloop eval\`. Name that file; summary.json has no answers.`,
    );
  }
}

/** By its name, its id, its model (the newest run on `test`), or the absolute path of its run.json. */
export async function findRun(db: Db, reference: string): Promise<Run> {
  const rows = await listRuns(db);
  const row =
    rows.find(({ id, names }) => id === reference || names.includes(reference)) ??
    rows.find(({ model, split }) => model === reference && split === "test");
  if (row) return storedRun(db, row.id);
  if (isAbsolute(reference)) return readRun(reference);
  throw new UserError(`There is no run or file called ${reference}. \`tasteloop runs\` lists the runs.`);
}
