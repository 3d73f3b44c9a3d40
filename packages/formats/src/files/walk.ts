import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { isStray, messageOf } from "@tasteloop/core";
import { isTrial } from "../outcomes/neighbours.ts";
import { isReleaseFolder } from "../release/read.ts";

export type Entry =
  | { kind: "file"; path: string; size: number }
  | { kind: "release"; path: string }
  | { kind: "skipped"; path: string; reason: string };

const NEVER_LOGS = new Set([".git", ".tasteloop", "node_modules", "__pycache__", ".venv"]);

/** A Harbor trial keeps one run in several forms. The first of these that it has is read. */
const TRIAL_LOGS = ["agent/trajectory.json", "agent/sessions", "agent"];

function childrenOf(folder: string): string[] {
  const log = isTrial(folder) && TRIAL_LOGS.find((name) => existsSync(join(folder, name)));
  if (log) return [log];
  return readdirSync(folder)
    .filter((name) => !NEVER_LOGS.has(name) && !isStray(name))
    .sort();
}

/** The files under a path, in name order. Links are followed, but never back into a folder above. */
export function* walk(path: string, above: string[] = []): Generator<Entry> {
  try {
    const stats = statSync(path);
    if (stats.isFile()) yield { kind: "file", path, size: stats.size };
    else if (!stats.isDirectory()) yield { kind: "skipped", path, reason: "not a regular file" };
    else if (isReleaseFolder(path)) yield { kind: "release", path };
    else {
      const real = realpathSync.native(path);
      if (above.some((folder) => join(folder, "/").startsWith(join(real, "/")))) return;
      const names = childrenOf(path);
      if (names.length === 0 && isTrial(join(path, "..")))
        yield { kind: "skipped", path, reason: "the trial has no log" };
      for (const name of names) yield* walk(join(path, name), [...above, real]);
    }
  } catch (error) {
    yield { kind: "skipped", path, reason: messageOf(error) };
  }
}
