import { statSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Store } from "@tasteloop/store";

/** A folder with its settings and state, and the database that goes with it. */
export interface Project {
  dir: string;
  store: Store;
  /** The variables of the command that asks, when it is another process. Keys are read from these. */
  env?: NodeJS.ProcessEnv;
}

export function stateDirOf(dir: string): string {
  return join(dir, ".tasteloop");
}

/** Trajectories are private: this keeps them from other users of the machine, and out of git. */
export async function makeStateDir(dir: string): Promise<void> {
  await mkdir(stateDirOf(dir), { recursive: true, mode: 0o700 });
  const ignored = join(stateDirOf(dir), ".gitignore");
  if (!statSync(ignored, { throwIfNoEntry: false })?.size) await writeFile(ignored, "*\n");
}
