import { saveForks } from "@tasteloop/store/forks";
import { currentStudent } from "@tasteloop/store/students";
import { saveStudy } from "@tasteloop/store/studies";
import { expect, it, onTestFinished } from "vitest";
import { cliJson } from "../../../test/support/cli.ts";
import { startEndpoint } from "../../../test/support/endpoint.ts";
import { sampleFork, taskIn } from "../../../test/support/samples.ts";
import { seedStudents, studentSettings } from "../../orchestrator/test/scripted-students.ts";
import { expectAccessible, openPage } from "./browser.ts";
import { servedProject, skip } from "./project.ts";

it.skipIf(skip)("ranks, charts and compares models, and shows their answers", async () => {
  const endpoint = await startEndpoint(({ body, prompt }) =>
    body.reasoning_effort === "high" && prompt.includes("Option B:\nSort them by value.") ? "ANSWER: B" : "ANSWER: A",
  );
  onTestFinished(() => endpoint.close());
  const models = { fast: { provider: "openai", model: "m", baseUrl: endpoint.url } };
  const { db, dir, env, url, signIn } = await servedProject({ "tasteloop.yaml": JSON.stringify({ models }) });
  const forks = Array.from({ length: 8 }, (_, index) => sampleFork({ id: `f${index}`, task: taskIn("test", index) }));
  await saveForks(db, forks, { imported: true });
  await db.execute("update forks set horizon = case when id < 'f4' then 'more_work' else 'in_prefix' end");
  for (const model of ["fast@low", "fast@high"]) await cliJson(dir, ["eval", "--model", model], env);

  const page = await openPage(signIn);
  await page.getByRole("link", { name: "Models" }).click();
  await page.getByRole("table", { name: "Leaderboard" }).getByRole("row").nth(1).getByText("fast@high").waitFor();
  await page.getByRole("row", { name: /^better \+100 .* 8 0$/ }).waitFor();
  const chart = (title: string) => page.locator("section", { hasText: title });
  await expect.poll(() => chart("by reasoning effort").locator(".recharts-line-dot").count()).toBe(2);
  await expect.poll(() => chart("by time horizon").locator(".recharts-line-dot").count()).toBe(4);
  expect(await chart("by time horizon").locator("svg").textContent()).toMatch(/in prefix.*more work/);
  await expectAccessible(page);
  const [students, baseline, gain] = [0.6, 0.4, 0.2].map((value) => ({ value, low: value - 0.1, high: value + 0.1 }));
  await saveStudy(db, "cross_fit", { id: "fit", base: "tiny", questions: 80, students, baseline, gain });
  await page.getByRole("button", { name: "Studies" }).click();
  await page.getByRole("row", { name: /tiny 80 60% .* 40% .* \+20 \(\+10 to \+30\)/ }).waitFor();
  await page.getByText("tasteloop uplift").waitFor();

  await page.goto(`${url}/forks/f0`);
  await page.getByRole("row", { name: "fast@high B ✓ B ✓" }).waitFor();
  await page.getByRole("row", { name: "fast@low A ✗ B ✓" }).waitFor();
});

it.skipIf(skip)("promotes a student only when it wins, and rolls it back", async () => {
  const { config } = await studentSettings();
  const { db, signIn } = await servedProject({
    "tasteloop.yaml": JSON.stringify({ ...config, loop: { promote: "ahead" } }),
  });
  await seedStudents(db, { current: "half" });
  const page = await openPage(signIn.replace("/#", "/models?view=students#"));
  const press = async (student: string, button: string, says: RegExp) => {
    const card = page.locator("section", { has: page.getByRole("heading", { name: `Student ${student}` }) });
    await card.getByRole("button", { name: button }).click();
    await card.getByRole("status").getByText(says).waitFor();
    return (await currentStudent(db))?.id;
  };
  expect(await press("foolish", "Promote", /^Not promoted: /)).toBe("half");
  expect(await press("wise", "Promote", /^Promoted: .*half/)).toBe("wise");
  await page.getByText("Student wise advises now.").waitFor();
  expect(await press("wise", "Roll back", /^Rolled back to half/)).toBe("half");
  await expectAccessible(page);
});
