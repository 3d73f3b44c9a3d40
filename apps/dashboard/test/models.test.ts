import { saveForks } from "@tasteloop/store/forks";
import { currentStudent, saveDecision, saveStudent } from "@tasteloop/store/students";
import { expect, it, onTestFinished } from "vitest";
import { cliJson } from "../../../test/support/cli.ts";
import { startEndpoint } from "../../../test/support/endpoint.ts";
import { sampleFork, taskIn } from "../../../test/support/samples.ts";
import { expectAccessible, openPage } from "./browser.ts";
import { servedProject, skip } from "./project.ts";

it.skipIf(skip)("ranks and compares models, shows their answers, and rolls a student back", async () => {
  const endpoint = await startEndpoint(({ body, prompt }) =>
    body.reasoning_effort === "high" && prompt.includes("Option B:\nSort them by value.") ? "ANSWER: B" : "ANSWER: A",
  );
  onTestFinished(() => endpoint.close());
  const models = { fast: { provider: "openai", model: "m", baseUrl: endpoint.url } };
  const { db, dir, env, url, signIn } = await servedProject({ "tasteloop.yaml": JSON.stringify({ models }) });
  const forks = Array.from({ length: 8 }, (_, index) => sampleFork({ id: `f${index}`, task: taskIn("test", index) }));
  await saveForks(db, forks, { imported: true });
  for (const model of ["fast@low", "fast@high"]) await cliJson(dir, ["eval", "--model", model], env);
  for (const id of ["older", "newer"]) {
    await saveStudent(db, { id, base: "base", adapter: id, forkIds: [], taskIds: [] });
    await saveDecision(db, { studentId: id, kind: "promoted", reason: "It won." });
  }

  const page = await openPage(signIn);
  await page.getByRole("link", { name: "Models" }).click();
  await page.getByRole("table", { name: "Leaderboard" }).getByRole("row").nth(1).getByText("fast@high").waitFor();
  await page.getByRole("row", { name: /^better \+100 .* 8 0$/ }).waitFor();
  await expect.poll(() => page.locator(".recharts-line-dot").count()).toBe(2);
  await expectAccessible(page);
  await page.getByRole("button", { name: "Uplift" }).click();
  await page.getByText("tasteloop uplift").waitFor();
  await page.getByRole("button", { name: "Students" }).click();
  await page.getByRole("button", { name: "Roll back" }).click();
  await page.getByText("Rolled back to older.").waitFor();
  expect((await currentStudent(db))?.id).toBe("older");
  await expectAccessible(page);

  await page.goto(`${url}/forks/f0`);
  await page.getByRole("row", { name: "fast@high B ✓ B ✓" }).waitFor();
  await page.getByRole("row", { name: "fast@low A ✗ B ✓" }).waitFor();
});
