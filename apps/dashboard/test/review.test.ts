import { loadForks, saveForks } from "@tasteloop/store/forks";
import { expect, it } from "vitest";
import { cliJson } from "../../../test/support/cli.ts";
import { sampleFork } from "../../../test/support/samples.ts";
import { expectAccessible, openPage } from "./browser.ts";
import { servedProject, skip } from "./project.ts";

it.skipIf(skip)("signs a reviewer in, takes two choices by keyboard, and retires the fork", async () => {
  const { db, dir, env, url } = await servedProject({}, ["--sign-in"]);
  const branch = (outcome: string) => ({ trajectoryId: "run", step: 1, continuation: "[1] $ sort", outcome });
  const evidence = { why: "Ten is more.", branches: [branch("It failed."), branch("It passed.")], citations: [] };
  await saveForks(db, [sampleFork({ evidence })], { imported: true });
  const { token } = await cliJson(dir, ["token", "create", "first", "--role", "reviewer"], env);

  const page = await openPage(`${url}/review`, /401/);
  await page.getByLabel("Token").fill("wrong");
  await page.keyboard.press("Enter");
  await page.getByText("unknown or has been revoked").waitFor();
  await expectAccessible(page);
  await page.getByLabel("Token").fill(token);
  await page.keyboard.press("Enter");
  await page.getByText("1 of 2").waitFor();
  await expectAccessible(page);
  await page.keyboard.press("u");
  await page.getByText("2 of 2").waitFor();
  const heading = await page.locator("section", { hasText: "It passed." }).locator("h2").innerText();
  await page.keyboard.press(heading.slice(-1).toLowerCase());
  await page.getByText(`The label is ${heading.slice(-1)}.`).waitFor();
  await page.getByRole("button", { name: "Retire this fork" }).click();
  await page.keyboard.type("just ambiguous\n");
  await page.getByText("retired").waitFor();
  expect((await loadForks(db, {}))[0].drop).toEqual({ reason: "retired", detail: "first: just ambiguous" });
  await page.keyboard.press("j");
  await page.getByText("Nothing left to review").waitFor();
  await page.getByRole("button", { name: "Agreement" }).click();
  await page.getByRole("row", { name: "first 1 1 of 1 (100%)" }).waitFor();
  await expectAccessible(page);

  await cliJson(dir, ["token", "revoke", "first"], env);
  await page.getByRole("heading", { name: "Sign in" }).waitFor();
});
