import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Fork } from "@tasteloop/core";
import { questionRowOf, readRelease } from "@tasteloop/formats/release";
import { expect, onTestFinished, test } from "vitest";
import { forksOf, idIn, publishedRun, reply } from "../../../packages/eval/test/support.ts";
import { cliJson, runCli } from "../../../test/support/cli.ts";
import { failure, type Handler, startEndpoint } from "../../../test/support/endpoint.ts";
import { scratchDir } from "../../../test/support/scratch.ts";
import { noSharedData, SHARED_DATA, unpack } from "../../../test/support/shared-data.ts";

const timeout = 180_000;

async function project(forks: Fork[], handler: Handler) {
  const endpoint = await startEndpoint(handler);
  onTestFinished(endpoint.close);
  const settings = (model: string) => ({
    provider: "openai",
    model,
    baseUrl: endpoint.url,
    price: { input: 1, output: 1 },
  });
  const dir = scratchDir({
    "tasteloop.yaml": JSON.stringify({ models: { one: settings("one"), two: settings("two") } }),
    "questions.jsonl": forks.map((fork) => JSON.stringify(questionRowOf({ fork, published: null }, ""))).join("\n"),
  });
  await cliJson(dir, ["import", "questions.jsonl"]);
  return { dir, endpoint };
}

test.skipIf(noSharedData)("a published row is reproduced through the command line", { timeout }, async () => {
  const { cells, models } = JSON.parse(readFileSync(`${SHARED_DATA}/leaderboard.json`, "utf8"));
  const { forks, outcomes } = publishedRun(cells, models[0]);
  const firstOption = new Map(forks.map(({ id, question }) => [id, `Option A:\n${question.options[0]}`]));
  const { dir } = await project(forks, ({ prompt }) => {
    const order = prompt.includes(firstOption.get(idIn(prompt)) ?? "") ? 0 : 1;
    return reply(prompt, outcomes.get(idIn(prompt))?.[order] === "C");
  });
  const result = await cliJson(dir, ["eval", "--model", "one", "--out", "out"]);
  expect(result.average.toFixed(1)).toBe(models[0].average.toFixed(1));
  expect(result).toMatchObject({ n_items: 502, comparable: false, overall: { paired_outcomes: models[0].paired } });
  const summary = JSON.parse(readFileSync(join(dir, "out/one/summary.json"), "utf8"));
  expect(Object.keys(summary)).toEqual(["n_items", "overall", "per_cell", "usage", "input"]);
  expect(result).toMatchObject(summary);
});

test("a run cut short fails, stays off the leaderboard and resumes; a worse model fails the gate", {
  timeout,
}, async () => {
  const answered: string[] = [];
  let quota = 25;
  const { dir } = await project(forksOf(40), ({ model, prompt }) => {
    if (answered.length >= quota) return failure(429, "You exceeded your current quota", "insufficient_quota");
    answered.push(model + prompt);
    return reply(prompt, model === "one");
  });
  const command = ["eval", "--model", "one", "--name", "main", "--out", "out"];
  const cut = await runCli(dir, [...command, "--json"]);
  expect([cut.status, existsSync(join(dir, "out"))]).toEqual([1, false]);
  expect(JSON.parse(cut.stdout)).toMatchObject({
    complete: false,
    average: null,
    stopped: expect.stringMatching(/quota/),
  });
  expect(await cliJson(dir, ["report"])).toMatchObject({ leaderboard: [], unranked: [{ model: "one" }] });

  quota = Number.POSITIVE_INFINITY;
  expect(await cliJson(dir, command)).toMatchObject({ complete: true, average: 100 });
  expect([answered.length, new Set(answered).size]).toEqual([80, 80]);

  const gated = await runCli(dir, ["eval", "--model", "two", "--gate", "main", "--name", "main"]);
  expect([gated.status, gated.stdout]).toEqual([1, expect.stringContaining("Gate failed for two against main")]);
  expect(await cliJson(dir, ["compare", "main", "out/one/run.json"])).toMatchObject({
    model: "one",
    wins: 0,
    losses: 0,
  });
});

test.skipIf(noSharedData)("the sample release imports, exports and imports again unchanged", { timeout }, async () => {
  const [dir, sample] = [scratchDir(), unpack("release")];
  expect(await cliJson(dir, ["import", sample])).toMatchObject({ questions: 41 });
  await cliJson(dir, ["export", "release", "copy"]);
  expect((await readRelease(join(dir, "copy"))).questions).toEqual((await readRelease(sample)).questions);
  const { stdout } = await runCli(dir, ["export", "questions"]);
  expect(stdout.trim().split("\n")).toHaveLength(41);
  writeFileSync(join(dir, "copy.jsonl"), stdout);
  expect(await cliJson(dir, ["import", "copy", "copy.jsonl"])).toMatchObject({ questions: 0, skipped: [] });
});
