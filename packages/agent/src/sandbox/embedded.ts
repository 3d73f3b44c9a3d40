import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { hashOf, messageOf } from "@tasteloop/core";
import { Bash, type CustomCommand } from "just-bash";
import pLimit from "p-limit";
import type { RunnableTask } from "../task/load.ts";
import { embeddedRoomMb } from "../task/manifest.ts";
import {
  commandStubs,
  describeEntry,
  type Entry,
  InPlaceFs,
  readEntries,
  readHostFolder,
  writeEntries,
} from "./embedded-files.ts";
import { collectOutput } from "./output.ts";
import {
  exportsOf,
  type Frozen,
  type Ran,
  READ_LIMIT,
  type RunOptions,
  type Sandbox,
  SandboxError,
} from "./sandbox.ts";

const MEGABYTE = 2 ** 20;
const TIMED_OUT = /exceeded (?:its )?execution deadline/;

/** Python and SQLite each start a worker of up to 100 MB, so only a few commands run at once, in all sandboxes together. */
const slots = pLimit(4);

/** Waits for a slot, and gives the function that frees it. */
function takeSlot(): Promise<() => void> {
  return new Promise((granted) => void slots(() => new Promise<void>((free) => granted(free))));
}

function workdirOf({ manifest }: RunnableTask): string {
  return manifest.environment.workdir ?? "/app";
}

export async function createEmbedded(
  task: RunnableTask,
  entries: readonly Entry[],
  customCommands: CustomCommand[] = [],
): Promise<Sandbox> {
  const { environment } = task.manifest;
  const storage = embeddedRoomMb(task.manifest) * MEGABYTE;
  const fs = new InPlaceFs(undefined, { maxTotalBytes: storage });
  let freeSlot = (): void => {};
  // A shell's deadline is fixed when it is made, and only that deadline stops a loop that never yields.
  const startShell = (seconds: number): Bash =>
    new Bash({
      fs,
      cwd: workdirOf(task),
      env: environment.env,
      python: true,
      customCommands,
      sleep: (milliseconds) => {
        freeSlot();
        return sleep(milliseconds, undefined, { ref: false });
      },
      executionLimits: {
        maxExecutionTimeMs: Math.ceil(seconds * 1000),
        maxPythonTimeoutMs: Math.ceil(seconds * 1000),
        maxSqliteTimeoutMs: Math.ceil(seconds * 1000),
        maxOutputSize: 32 * MEGABYTE,
        maxLiveBytes: storage,
      },
    });
  let shell = { seconds: 120, bash: startShell(120) };
  const commands = commandStubs(fs);
  const write = (added: readonly Entry[]): Promise<void> =>
    writeEntries(fs, added).catch((error: unknown) => {
      throw new SandboxError(`The task's files do not fit the sandbox (${messageOf(error)}). Raise memory_mb.`);
    });
  await write(entries);

  return {
    async run(command: string, { timeoutSeconds: seconds, env, signal }: RunOptions): Promise<Ran> {
      if (shell.seconds !== seconds) shell = { seconds, bash: startShell(seconds) };
      // It is an ordinary file here, which would keep what the last command threw away.
      fs.writeFileSync("/dev/null", "");
      freeSlot = await takeSlot();
      // A full disk or a redirect into a folder is thrown, though it is the command's own failure.
      const { stdout, stderr, exitCode } = await shell.bash
        .exec(exportsOf(env) + command, { rawScript: true, signal })
        .catch((error: unknown) => ({ stdout: "", stderr: `bash: ${messageOf(error)}\n`, exitCode: 1 }));
      freeSlot();
      signal?.throwIfAborted();
      const output = collectOutput();
      output.push(stdout + stderr);
      return { exitCode: exitCode === 124 && TIMED_OUT.test(stderr) ? null : exitCode, output: output.text() };
    },
    async upload(folder: string, target: string): Promise<void> {
      await write(await readHostFolder(folder, target));
    },
    async read(path: string): Promise<string | null> {
      const stats = await fs.stat(path).catch(() => null);
      return stats?.isFile && stats.size <= READ_LIMIT ? fs.readFile(path) : null;
    },
    async state(): Promise<string> {
      return hashOf((await readEntries(fs, commands)).map(describeEntry));
    },
    async freeze(): Promise<Frozen> {
      const frozen = await readEntries(fs, commands);
      return { open: () => createEmbedded(task, frozen, customCommands), dispose: async () => {} };
    },
    async close(): Promise<void> {},
  };
}

async function readEnvironment(task: RunnableTask): Promise<Entry[]> {
  const folders = ["/tmp", workdirOf(task)].map((path) => ({ path, mode: 0o755, mtime: new Date() }));
  const source = join(task.folder, "environment");
  return [...folders, ...(existsSync(source) ? await readHostFolder(source, workdirOf(task)) : [])];
}

/** A task's open sandboxes share one copy of its files, since a write replaces a file's bytes and never changes them. */
const environments = new Map<RunnableTask, { entries: Promise<Entry[]>; users: Set<symbol> }>();

/** A shell interpreted in this process, on files held in memory. It has no way to the host's files, variables or network. */
export async function openEmbedded(task: RunnableTask): Promise<Sandbox> {
  const environment = environments.get(task) ?? { entries: readEnvironment(task), users: new Set() };
  const user = Symbol();
  environments.set(task, environment);
  environment.users.add(user);
  const close = async (): Promise<void> => {
    if (environment.users.delete(user) && environment.users.size === 0) environments.delete(task);
  };
  try {
    return { ...(await createEmbedded(task, await environment.entries)), close };
  } catch (error) {
    await close();
    throw error;
  }
}
