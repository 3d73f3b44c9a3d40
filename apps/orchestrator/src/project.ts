import { join } from "node:path";
import type { Store } from "@tasteloop/store";

/** A folder with its settings and state, and the database that goes with it. */
export interface Project {
  dir: string;
  store: Store;
}

export function stateDirOf(dir: string): string {
  return join(dir, ".tasteloop");
}
