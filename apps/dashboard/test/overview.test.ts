import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { openStore } from "@tasteloop/store";
import { saveForks } from "@tasteloop/store/forks";
import { openRound, updateRound } from "@tasteloop/store/rounds";
import { saveTrajectories } from "@tasteloop/store/trajectories";
import { chromium } from "playwright-core";
import { expect, it, onTestFinished } from "vitest";
import { noPostgres, postgresUrl } from "../../../test/support/databases.ts";
import { lacks } from "../../../test/support/needs.ts";
import { sampleFork, sampleTrajectory } from "../../../test/support/samples.ts";
import { scratchDir } from "../../../test/support/scratch.ts";
import { serve } from "../../../test/support/serve.ts";

const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .map((dir) => join(dir, "chromium"))
  .find(existsSync);
const MARKUP = '<img src="x" alt="planted">';

it.skipIf(lacks("Chromium", executablePath) || noPostgres)("follows a round live, and opens a fork", async () => {
  const url = await postgresUrl();
  const store = await openStore({ url });
  onTestFinished(() => store.close());
  const dashboard = await serve(scratchDir(), { TASTELOOP_DATABASE_URL: url });
  const browser = await chromium.launch({ executablePath });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const errors: string[] = [];
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  await page.goto(dashboard.url);
  await page.getByText("No round has run yet").waitFor();

  const fork = sampleFork({ id: "a/b?c" });
  fork.question.prefix = MARKUP;
  await saveTrajectories(store.db, [sampleTrajectory()]);
  await saveForks(store.db, [fork, { ...sampleFork(), drop: { reason: "trivial", detail: "" } }]);
  const [student, base] = [0.2, 0.4].map((value) => ({ value, interval: [value - 0.1, value + 0.2] }));
  const scores = { questions: 10, student, base };
  await updateRound(store.db, await openRound(store.db), { benchmarkSize: 7, scores, finishedAt: new Date() });

  await page.getByRole("row", { name: "1 7 10 20% (10% to 40%) 40% (30% to 60%)" }).waitFor();
  const heights = await page
    .locator(".recharts-line-dot")
    .evaluateAll((dots) => dots.map((dot) => Number(dot.getAttribute("cy"))));
  expect(heights).toHaveLength(2);
  expect(heights[1], "a student below its base is drawn below it").toBeGreaterThan(heights[0]);
  expect(await page.locator(".recharts-errorBar").count()).toBe(2);
  await page.getByText("Dropped: trivial 1").waitFor();

  await page.getByRole("link", { name: "proposed" }).click();
  await page.getByRole("link", { name: fork.task.name }).click();
  await page.reload();
  await page.locator("section", { hasText: "Option B: better" }).getByText("Sort them by value.").waitFor();
  await page.getByText(MARKUP).waitFor();
  expect(await page.getByAltText("planted").count()).toBe(0);
  expect(errors).toEqual([]);
});
