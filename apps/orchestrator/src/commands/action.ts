import type { Command } from "commander";
import type { Backend } from "../server/backend.ts";
import type { Api, JobStream } from "../server/client.ts";

export interface Cli {
  api: Api;
  backend: Backend;
  /** Shows a job's progress on standard error and gives its result. */
  follow<T>(stream: JobStream<T>): Promise<T>;
  /** Aborted by the first SIGINT or SIGTERM. */
  signal: AbortSignal;
  json: boolean;
  /** For a command that goes on after it has its result. */
  print(output: Output): void;
}

/** What a command prints: `json` with `--json`, else `text`. Null when it has written standard output itself. */
export type Output = { json: unknown; text: string; failed?: boolean } | null;

/** Where a command file adds its commands. */
export interface Commands {
  root: Command;
  export: Command;
}

/** Makes a commander action that is a client of the router. Nothing heavy is loaded until it runs. */
export function action<Args extends unknown[]>(
  run: (cli: Cli, ...args: Args) => Promise<Output>,
): (this: Command, ...args: Args) => Promise<void> {
  return async function (this: Command, ...args: Args): Promise<void> {
    const { runCommand } = await import("./run-command.ts");
    await runCommand(this.optsWithGlobals().json === true, (cli) => run(cli, ...args));
  };
}
