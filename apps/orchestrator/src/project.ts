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
