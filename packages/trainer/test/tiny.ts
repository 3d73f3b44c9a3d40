import { execFile } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll } from "vitest";
import { ensurePython, findPython, pythonFolder, pythonVariables } from "../src/environment.ts";

// Models this small are slowed by threads, the more so beside other tests.
process.env.OMP_NUM_THREADS = "1";

export const noPython = !process.env.CI && !(await findPython().catch(() => null));

export async function python(args: string[], extras: string[] = []) {
  const env = pythonVariables();
  return (await promisify(execFile)(await ensurePython({ extras }), args, { cwd: pythonFolder(), env })).stdout;
}

/** A folder that lasts as long as the test file. */
export async function scratch() {
  const folder = await mkdtemp(join(tmpdir(), "tasteloop-trainer-"));
  afterAll(() => rm(folder, { recursive: true, force: true }));
  return folder;
}

export function saveTinyModel(kind: string, folder: string) {
  return python(["tests/tiny.py", kind, folder]);
}

/** The first use installs PyTorch. */
export const SETUP_MS = 900_000;
