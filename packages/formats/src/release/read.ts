import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { messageOf, UserError } from "@tasteloop/core";
import { countCells, MANIFEST_FILE, type Manifest, parseManifest, sha256 } from "./manifest.ts";
import { type ReleasedFork, readQuestionRow } from "./row.ts";

export interface Release {
  manifest: Manifest;
  questions: ReleasedFork[];
}

export function isReleaseFolder(path: string): boolean {
  return existsSync(join(path, MANIFEST_FILE));
}

async function parseParquet(bytes: Uint8Array, name: string): Promise<ReleasedFork[]> {
  const [{ parquetReadObjects }, { compressors }] = await Promise.all([
    import("hyparquet"),
    import("hyparquet-compressors"),
  ]);
  const rows = await parquetReadObjects({ file: new Uint8Array(bytes).buffer, compressors }).catch((error: unknown) => {
    throw new UserError(`${name} is not a readable parquet file (${messageOf(error)}). Download or write it again.`);
  });
  return rows.map((row, index) => {
    try {
      return readQuestionRow(row);
    } catch (error) {
      throw new UserError(`${name}, row ${index + 1}: ${messageOf(error)}`);
    }
  });
}

export async function readQuestionParquet(path: string): Promise<ReleasedFork[]> {
  return parseParquet(await readFile(path), path);
}

function damaged(problem: string): UserError {
  return new UserError(`The release does not match its ${MANIFEST_FILE}: ${problem}. Download or export it again.`);
}

export function checkFile(file: { path: string; sha256: string }, bytes: Uint8Array): Uint8Array {
  if (sha256(bytes) !== file.sha256) throw damaged(`${file.path} has another SHA-256 hash`);
  return bytes;
}

/** All of a release or none of it: a score on part of one would pass for a score on the whole. */
export async function readRelease(folder: string): Promise<Release> {
  if (!isReleaseFolder(folder)) throw new UserError(`${folder} has no ${MANIFEST_FILE}. Name a release's top folder.`);
  const manifest = parseManifest(await readFile(join(folder, MANIFEST_FILE)));
  const domains: ReleasedFork[][] = [];
  for (const [domain, file] of Object.entries(manifest.domains)) {
    const { path, n_rows, cells } = file;
    if (!existsSync(join(folder, path))) throw damaged(`${path} is missing`);
    const bytes = checkFile(file, await readFile(join(folder, path)));
    const questions = await parseParquet(bytes, path);
    const forks = questions.map(({ fork }) => fork);
    if (forks.length !== n_rows) throw damaged(`${path} has ${forks.length} rows, not ${n_rows}`);
    if (forks.some(({ task }) => task.domain !== domain)) throw damaged(`${path} has rows from outside ${domain}`);
    if (!isDeepStrictEqual(countCells(forks), cells)) throw damaged(`${path} has other cell counts`);
    if (questions.some(({ published }) => published?.canary !== manifest.canary)) {
      throw damaged(`${path} has another canary`);
    }
    domains.push(questions);
  }
  const questions = domains.flat();
  if (new Set(questions.map(({ published }) => published?.id)).size < questions.length) throw damaged("ids repeat");
  return { manifest, questions };
}
