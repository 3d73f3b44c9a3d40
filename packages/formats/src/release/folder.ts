import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rename, rm } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { UserError } from "@tasteloop/core";

/** Fills a new folder beside `folder` and then renames it, so no reader meets half a release. */
export async function writeFolder<T>(folder: string, fill: (draft: string) => Promise<T>): Promise<T> {
  if (existsSync(folder) && (await readdir(folder).catch(() => [folder])).length > 0) {
    throw new UserError(`${folder} exists and is not an empty folder. Name a new one, or remove it first.`);
  }
  await mkdir(dirname(folder), { recursive: true });
  const scratch = await mkdtemp(`${resolve(folder)}.partial-`);
  // Not `scratch` itself, which only its owner may enter.
  const draft = join(scratch, "files");
  try {
    await mkdir(draft);
    const result = await fill(draft);
    await rename(draft, folder);
    return result;
  } finally {
    await rm(scratch, { recursive: true });
  }
}
