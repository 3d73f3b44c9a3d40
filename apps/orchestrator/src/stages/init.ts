import { existsSync } from "node:fs";
import { cp } from "node:fs/promises";
import { join } from "node:path";
import { assetPath } from "@tasteloop/core";
import { CONFIG_FILE } from "../config.ts";

const STARTER = { [CONFIG_FILE]: "apps/orchestrator/starter.yaml", tasks: "examples/tasks" };

/** Copies in starter settings and the bundled tasks. What is already there is never touched. */
export async function init(dir: string): Promise<{ written: string[]; kept: string[] }> {
  const [written, kept]: [string[], string[]] = [[], []];
  for (const [name, source] of Object.entries(STARTER)) {
    if (existsSync(join(dir, name))) kept.push(name);
    else {
      await cp(assetPath(source), join(dir, name), { recursive: true });
      written.push(name);
    }
  }
  return { written, kept };
}
