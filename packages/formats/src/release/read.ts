import { createReadStream, existsSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { cellOf, messageOf, UserError } from "@tasteloop/core";
import { MAX_RELEASE_CHARACTERS, RELEASE_TOO_LARGE } from "../files/limits.ts";
import { countCells, fileSha256, MANIFEST_FILE, type Manifest, readManifest } from "./manifest.ts";
import { charactersOf, type ReleasedFork, readQuestionRow } from "./row.ts";

export interface Release {
  manifest: Manifest;
  questions: ReleasedFork[];
}

export function isReleaseFolder(path: string): boolean {
  return existsSync(join(path, MANIFEST_FILE));
}

async function* questionsIn(folder: string, path: string): AsyncGenerator<ReleasedFork> {
  const { parquetRecords } = await import("../files/parquet.ts");
  let place = "";
  try {
    for await (const record of parquetRecords(join(folder, path))) {
      place = `, ${record.place}`;
      yield readQuestionRow(record.value);
      place = "";
    }
  } catch (error) {
    throw new UserError(`${path}${place}: ${messageOf(error)}`);
  }
}

function damaged(problem: string): UserError {
  return new UserError(`The release does not match its ${MANIFEST_FILE}: ${problem}. Download or export it again.`);
}

export async function checkFile(folder: string, { path, sha256 }: { path: string; sha256: string }): Promise<void> {
  if (!existsSync(join(folder, path))) throw damaged(`${path} is missing`);
  if ((await fileSha256(join(folder, path))) !== sha256) throw damaged(`${path} has another SHA-256 hash`);
}

/** All of a release or none of it: a score on part of one would pass for a score on the whole. */
export async function readRelease(folder: string): Promise<Release> {
  if (!isReleaseFolder(folder)) throw new UserError(`${folder} has no ${MANIFEST_FILE}. Name a release's top folder.`);
  const manifest = await readManifest(createReadStream(join(folder, MANIFEST_FILE)));
  let characters = 0;
  const domains: ReleasedFork[][] = [];
  for (const [domain, file] of Object.entries(manifest.domains)) {
    const { path, n_rows, cells } = file;
    await checkFile(folder, file);
    const questions: ReleasedFork[] = [];
    for await (const question of questionsIn(folder, path)) {
      characters += charactersOf(question);
      if (characters > MAX_RELEASE_CHARACTERS) throw new UserError(RELEASE_TOO_LARGE);
      if (questions.push(question) > n_rows) throw damaged(`${path} has more than ${n_rows} rows`);
    }
    const forks = questions.map(({ fork }) => fork);
    if (forks.length !== n_rows) throw damaged(`${path} has ${forks.length} rows, not ${n_rows}`);
    if (forks.some(({ task }) => task.domain !== domain)) throw damaged(`${path} has rows from outside ${domain}`);
    if (!isDeepStrictEqual(countCells(forks.map(cellOf)), cells)) throw damaged(`${path} has other cell counts`);
    if (questions.some(({ published }) => published?.canary !== manifest.canary)) {
      throw damaged(`${path} has another canary`);
    }
    domains.push(questions);
  }
  const questions = domains.flat();
  if (new Set(questions.map(({ published }) => published?.id)).size < questions.length) throw damaged("ids repeat");
  return { manifest, questions };
}
