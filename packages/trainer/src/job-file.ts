import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { ANSWER_LEAD, LETTERS } from "@tasteloop/core";
import { toJson } from "./python.ts";
import type { Recipe } from "./settings.ts";
import type { View } from "./views.ts";

interface Header {
  model: string;
  /** These two are relative to the file. */
  cache: string;
  output: string;
  recipe: Recipe;
}

/** A question at a time: a few thousand long ones are more than one string can hold. */
function* piecesOf(header: Header, questions: Iterable<View[]>): Generator<string> {
  const answer = { lead: ANSWER_LEAD, choices: LETTERS.map((letter) => ` ${letter}`) };
  yield `${toJson({ ...header, ...answer }).slice(0, -1)},"questions":[`;
  let separator = "";
  for (const views of questions) {
    yield `${separator}\n${toJson(views)}`;
    separator = ",";
  }
  yield "]}";
}

/** All that Python needs to train, with or without Tasteloop. */
export async function writeJob(path: string, header: Header, questions: Iterable<View[]>): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, piecesOf(header, questions));
}
