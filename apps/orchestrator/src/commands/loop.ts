import { action, type Commands } from "./action.ts";
import { wholeNumber } from "./arguments.ts";
import { PORT, serving } from "./serve.ts";
import { statusOutput } from "./status-output.ts";

interface DemoFlags {
  rounds: number;
  tasks?: number;
  serve: boolean;
  port?: number;
}

/** One family, which has tasks of every split. */
const FEWEST_TASKS = 8;

export function register({ root }: Commands): void {
  root
    .command("demo")
    .description("run the loop on the bundled tasks with a small local model")
    .option("--rounds <n>", "how many rounds", wholeNumber(), 1)
    .option("--tasks <n>", "use only this many of the tasks, for a shorter round", wholeNumber(FEWEST_TASKS))
    .option("--no-serve", "do not start the dashboard")
    .option(...PORT)
    .action(
      action(async (cli, { rounds, tasks, serve, port }: DemoFlags) => {
        const demo = async (): Promise<void> => {
          await cli.follow(cli.api.rounds.demo.mutate({ rounds, tasks }));
          cli.print(await statusOutput(cli.api));
        };
        await (serve ? serving(cli, { port, loop: "demo" }, demo) : demo());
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
}
