import { expect, it } from "vitest";
import { cliJson } from "../../../test/support/cli.ts";
import { scratchDir } from "../../../test/support/scratch.ts";
import { serve } from "../../../test/support/serve.ts";
import { scriptedForecaster } from "../../orchestrator/test/scripted-forecaster.ts";
import { expectAccessible, noBrowser, openPage } from "./browser.ts";

it.skipIf(noBrowser)("shows a forecast's scores, and adds a person's once they have labelled the sample", async () => {
  const { config } = await scriptedForecaster();
  const dir = scratchDir({ "tasteloop.yaml": JSON.stringify({ ...config, forecast: { maxTargets: 25 } }) });
  const { signIn } = await serve(dir);
  await cliJson(dir, ["forecast", "demo"]);
  const page = await openPage(signIn);
  await page.getByRole("link", { name: "Forecast" }).click();
  await page.getByLabel("Threshold").fill("0");
  expect(await page.locator("output").textContent()).toMatch(/keeps (\d+) of \1 endorsed targets/);
  await expectAccessible(page);
  for (let number = 1; number <= 10; number++) {
    await page.getByText(`${number} of 10. What`).waitFor();
    await page.getByRole("button", { name: "Neither" }).click();
  }
  await page.getByRole("cell", { name: /^human/ }).waitFor();
});
