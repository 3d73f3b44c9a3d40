import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openWorkspace } from "../../packages/agent/src/index.ts";
import { libraryOf } from "../../packages/forecast/src/index.ts";
import { countTokens } from "../../packages/models/src/index.ts";
import { cliJson } from "../../test/support/cli.ts";
import { type Row, row } from "../row.ts";
import { postsOf } from "../scale/seed-forecasts.ts";
import { elapsed } from "../scale/timing.ts";

const POSTS = 250_000;

async function timed(name: string, target: number, work: () => Promise<unknown>): Promise<Row> {
  const ours = (await elapsed(work)) / 1000;
  return row("lower", { name, unit: "s", ours, peer: target });
}

export async function run(): Promise<Row[]> {
  const posts = postsOf(POSTS);
  const sampled = posts.filter((_, index) => index % 100 === 1);
  const millions = (await countTokens(sampled.map(({ text }) => text).join("\n"))) / 1e4;
  const tweets = posts.map(({ at, text }, index) => ({
    tweet: { id_str: String(index), created_at: at, full_text: text },
  }));
  const dir = await mkdtemp(join(tmpdir(), "tasteloop-bench-"));
  try {
    await mkdir(join(dir, "data"));
    await writeFile(join(dir, "data/account.js"), 'window.YTD.account.part0 = [{"account": {"username": "big"}}]');
    await writeFile(join(dir, "data/tweets.js"), `window.YTD.tweets.part0 = ${JSON.stringify(tweets, null, 2)}`);
    const imported = await timed(`import ${millions.toFixed(1)}M tokens`, 30, () =>
      cliJson(dir, ["forecast", "import", "."]),
    );
    const { sandbox } = await openWorkspace(libraryOf({ posts }, "2030-01-01"));
    const searched = await timed("search in the sandbox", 1, async () => {
      const { output } = await sandbox.run("search dune", { timeoutSeconds: 30 });
      if (!output.includes(`(${POSTS / 1000} found)`)) throw new Error(`Wrong search result: ${output.slice(-200)}`);
    });
    return [imported, searched];
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}
