import type { Report } from "@tasteloop/core";
import type { Command } from "commander";
import type { Backend } from "../server/backend.ts";
import type { Api, JobStream } from "../server/client.ts";

export interface Terminal {
  /** Shows progress on standard error. */
  report: Report;
  /** Aborted by the first SIGINT or SIGTERM. */
  signal: AbortSignal;
  json: boolean;
  /** For a command that goes on after it has its result. */
  print(output: Output): void;
}

export interface Cli extends Terminal {
  api: Api;
  backend: Backend;
  /** Shows a job's progress and gives its result. */
  follow<T>(stream: JobStream<T>): Promise<T>;
}

/** What a command prints: `json` with `--json`, else `text`. Null when it has written standard output itself. */
export type Output = { json: unknown; text: string; failed?: boolean } | null;

/** Where a command file adds its commands. */
export interface Commands {
  root: Command;
  export: Command;
}

/**
 * A `preAction` hook for a command that only asks a few questions. V8 would spend more than half of its processor time
 * optimising the embedded database's code. What runs long is still optimised, as when another command joins.
 */
export async function endsSoon(): Promise<void> {
  (await import("node:v8")).setFlagsFromString("--wasm-tiering-budget=1000000000");
}

type Action<Args extends unknown[]> = (this: Command, ...args: Args) => Promise<void>;

/** Makes a commander action that opens no project. Nothing heavy is loaded until it runs. */
export function standalone<Args extends unknown[]>(
  run: (terminal: Terminal, ...args: Args) => Promise<Output>,
): Action<Args> {
  return async function (this: Command, ...args: Args): Promise<void> {
    const { runCommand } = await import("./run-command.ts");
    await runCommand(this.optsWithGlobals().json === true, (terminal) => run(terminal, ...args));
  };
}

/** Makes a commander action that is a client of the router of the project in this folder. */
export function action<Args extends unknown[]>(run: (cli: Cli, ...args: Args) => Promise<Output>): Action<Args> {
  return standalone(async (terminal, ...args: Args) => {
    const [{ createApi, followJob }, { connect }] = await Promise.all([
      import("../server/client.ts"),
      import("../server/connect.ts"),
    ]);
    const backend = await connect(process.cwd(), process.env.TASTELOOP_DATABASE_URL);
    try {
      const api = createApi(backend, "admin", terminal.signal);
      const follow: Cli["follow"] = (stream) => followJob(stream, terminal.report);
      // Printed now: closing waits for any command that has joined meanwhile.
      terminal.print(await run({ ...terminal, api, backend, follow }, ...args));
      return null;
    } finally {
      await backend.close();
    }
  });
}
