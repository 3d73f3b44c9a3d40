import postgres from "postgres";
import { onTestFinished, vi } from "vitest";
import { TASK_FILES } from "../../../packages/agent/test/support/tasks.ts";
import { startCli } from "../../../test/support/cli.ts";
import { type Handler, type Seen, startEndpoint } from "../../../test/support/endpoint.ts";
import { scratchDir } from "../../../test/support/scratch.ts";

export const stepOf = ({ messages }: Seen) => messages.filter(({ role }) => role === "assistant").length;
export const bash = (command: string) => ({ toolCalls: [{ name: "bash", args: { command } }] });
export const solve = (request: Seen) => (stepOf(request) === 0 ? bash("touch done") : "Done.");

export function until(condition: () => unknown) {
  return vi.waitUntil(condition, { timeout: 100_000, interval: 50 });
}

export function taskFiles(name: string, more: Record<string, string> = {}) {
  const files = Object.entries({ ...TASK_FILES, "instruction.md": `Do ${name}.`, ...more });
  return Object.fromEntries(files.map(([path, text]) => [`tasks/${name}/${path}`, text]));
}

/** A scripted agent, and the settings of a project that uses it. */
export async function scriptedAgent(handler: Handler, model: object = {}) {
  const endpoint = await startEndpoint(handler);
  onTestFinished(() => endpoint.close());
  const agent = { provider: "openai", model: "agent", baseUrl: endpoint.url, price: { input: 0, output: 0 }, ...model };
  return {
    endpoint,
    settings: { models: { agent }, roles: { agent: "agent", generator: "agent", judges: ["agent"] } },
  };
}

/** Commands on one database. Each worker has an empty folder of its own. */
export function teamOn(url: string, files: Record<string, string>) {
  const dir = scratchDir(files);
  const sql = postgres(url, { max: 1, backoff: () => 0.05 });
  onTestFinished(() => sql.end({ timeout: 0 }));

  function start(cwd: string, args: string[], env: object) {
    const cli = startCli(cwd, args, { TASTELOOP_DATABASE_URL: url, ...env });
    const kill = (signal: NodeJS.Signals = "SIGKILL") => {
      cli.child.kill(signal);
      return cli.ended;
    };
    onTestFinished(async () => void (await kill()));
    const says = (text: string) =>
      until(() => {
        if (cli.output.stderr.includes(text)) return true;
        if (cli.child.exitCode !== null) throw new Error(`It ended without "${text}":\n${cli.output.stderr}`);
      });
    return { ...cli, cwd, kill, says };
  }
  return {
    dir,
    sql,
    command: (...args: string[]) => start(dir, [...args, "--json"], {}),
    worker: (args: string[] = [], env: object = {}) => start(scratchDir(), ["worker", "--json", ...args], env),
    count: async (table: string) => Number((await sql`select count(*) from ${sql(table)}`)[0]?.count),
  };
}
