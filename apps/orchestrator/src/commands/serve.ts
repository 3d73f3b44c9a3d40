import { once } from "node:events";
import type { ServeOptions } from "../server/dashboard.ts";
import { action, type Cli, type Commands } from "./action.ts";
import { wholeNumber } from "./arguments.ts";

export const PORT = [
  "--port <n>",
  "the dashboard's port (default: 4747, or any free one)",
  wholeNumber(0, 65535),
] as const;

/** Shows the dashboard while `work` runs, and afterwards until a signal. */
export async function serving(cli: Cli, options: ServeOptions, work?: () => Promise<unknown>): Promise<void> {
  const { serveDashboard } = await import("../server/dashboard.ts");
  const { url, signIn, close } = await serveDashboard(cli.backend, options);
  try {
    const access = signIn
      ? `To review forks and steer the loop, open this link, and keep it to yourself: ${signIn}`
      : "Sign-in is required. Make a token with: tasteloop token create NAME --role viewer|reviewer|admin";
    (cli.json ? console.error : console.log)(`Dashboard: ${url}\n${access}`);
    if (work) {
      await work();
      console.error(`The dashboard stays up at ${url}. Press Ctrl+C to stop.`);
    } else if (cli.json) console.log(JSON.stringify({ url, signIn }));
    if (!cli.signal.aborted) await once(cli.signal, "abort");
  } finally {
    close();
  }
}

export function register({ root }: Commands): void {
  root
    .command("serve")
    .description("serve the dashboard and its API")
    .option(...PORT)
    .option("--host <address>", "where to listen (default: 127.0.0.1); any other than loopback requires sign-in")
    .option("--sign-in", "require sign-in on loopback too: behind a proxy, or on a shared machine")
    .action(
      action((cli, options: Omit<ServeOptions, "loop">) => serving(cli, { ...options, loop: "run" }).then(() => null)),
    );
}
