import { once } from "node:events";
import { onTestFinished } from "vitest";
import { startCli } from "./cli.ts";

/** `tasteloop serve` in `dir`, until the test ends. */
export async function serve(dir: string, env?: NodeJS.ProcessEnv, args: string[] = []) {
  const cli = startCli(dir, ["serve", "--port", "0", "--json", ...args], env);
  onTestFinished(async () => {
    cli.child.kill();
    await cli.ended;
  });
  await Promise.race([once(cli.child.stdout, "data"), cli.ended]);
  if (!cli.output.stdout.includes('"url"')) throw new Error(`serve did not start: ${cli.output.stderr}`);
  const { url, signIn } = JSON.parse(cli.output.stdout);
  return { ...cli, url: url as string, signIn: signIn as string };
}
