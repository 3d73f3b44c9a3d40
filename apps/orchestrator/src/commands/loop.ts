import { once } from "node:events";
import { action, type Cli, type Commands } from "./action.ts";
import { wholeNumber } from "./arguments.ts";
import { statusOutput } from "./status-output.ts";

const PORT = ["--port <n>", "the dashboard's port (default: 4747, or any free one)", wholeNumber(0, 65535)] as const;

/** Shows the dashboard while `work` runs, and afterwards until a signal. */
async function serving(cli: Cli, port: number | undefined, work?: () => Promise<unknown>): Promise<void> {
  const { serveDashboard } = await import("../server/dashboard.ts");
  const { url, close } = await serveDashboard(cli.backend, port);
  try {
    if (cli.json) console.error(`Dashboard: ${url}`);
    else console.log(`Dashboard: ${url}`);
    if (work) {
      await work();
      console.error(`The dashboard stays up at ${url}. Press Ctrl+C to stop.`);
    } else if (cli.json) console.log(JSON.stringify({ url }));
    if (!cli.signal.aborted) await once(cli.signal, "abort");
  } finally {
    close();
  }
}

export function register({ root }: Commands): void {
  root
    .command("demo")
    .description("run the loop on the bundled tasks with a small local model")
    .option("--rounds <n>", "how many rounds", wholeNumber(), 1)
    .option("--no-serve", "do not start the dashboard")
    .option(...PORT)
    .action(
      action(async (cli, { rounds, serve, port }: { rounds: number; serve: boolean; port?: number }) => {
        const demo = async (): Promise<void> => {
          await cli.follow(cli.api.rounds.demo.mutate({ rounds }));
          cli.print(await statusOutput(cli.api));
        };
        await (serve ? serving(cli, port, demo) : demo());
        return null;
      }),
    );

  root
    .command("run")
    .description("run the loop on this project's tasks and models, until a limit or a signal")
    .option("--rounds <n>", "stop after this many rounds", wholeNumber())
    .action(
      action(async ({ api, follow }, { rounds }: { rounds?: number }) => {
        await follow(api.rounds.run.mutate({ rounds }));
        return statusOutput(api);
      }),
    );

  root
    .command("serve")
    .description("serve the dashboard and its API on this machine")
    .option(...PORT)
    .action(action((cli, { port }: { port?: number }) => serving(cli, port).then(() => null)));
}
