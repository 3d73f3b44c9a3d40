import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { isStray, messageOf } from "@tasteloop/core";
import { isTrial } from "../outcomes/neighbours.ts";
import { MANIFEST_FILE } from "../release/manifest.ts";

export type Entry =
  | { kind: "file"; path: string; size: number }
  | { kind: "release"; path: string }
  | { kind: "skipped"; path: string; reason: string };

const NEVER_LOGS = new Set([".git", ".tasteloop", "node_modules", "__pycache__", ".venv"]);

/** A Harbor trial keeps one run in several forms. The first of these that it has is read. */
const TRIAL_LOGS = ["agent/trajectory.json", "agent/sessions", "agent"];

function childrenOf(folder: string, names: string[]): string[] {
  const log = names.includes("agent") && isTrial(folder) && TRIAL_LOGS.find((name) => existsSync(join(folder, name)));
  return log ? [log] : names.filter((name) => !NEVER_LOGS.has(name) && !isStray(name)).sort();
}

function* walkFolder(path: string, above: string[]): Generator<Entry> {
  const names = readdirSync(path);
  if (names.includes(MANIFEST_FILE)) {
    yield { kind: "release", path };
    return;
  }
  const real = join(realpathSync.native(path), "/");
  if (above.some((folder) => folder.startsWith(real))) return;
  const children = childrenOf(path, names);
  if (children.length === 0 && isTrial(dirname(path))) yield { kind: "skipped", path, reason: "the trial has no log" };
  for (const name of children) yield* walk(join(path, name), [...above, real]);
}

/** The files under a path, in name order. Links are followed, but never back into a folder above. */
export function* walk(path: string, above: string[] = []): Generator<Entry> {
  try {
    const stats = statSync(path);
    if (stats.isFile()) yield { kind: "file", path, size: stats.size };
    else if (stats.isDirectory()) yield* walkFolder(path, above);
    else yield { kind: "skipped", path, reason: "not a regular file" };
  } catch (error) {
    yield { kind: "skipped", path, reason: messageOf(error) };
  }
}
