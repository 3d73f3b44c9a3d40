import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import { chromium, type Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { lacks } from "../../../test/support/needs.ts";

const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .map((dir) => join(dir, "chromium"))
  .find(existsSync);

export const noBrowser = lacks("Chromium", executablePath);

/** A page in a new browser. An error on its console fails the test, unless it is `expected`. */
export async function openPage(url: string, expected?: RegExp) {
  const browser = await chromium.launch({ executablePath });
  const page = await browser.newPage();
  const errors: string[] = [];
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("dialog", (dialog) => dialog.accept());
  onTestFinished(async () => {
    await browser.close();
    expect(errors.filter((error) => !expected?.test(error))).toEqual([]);
  });
  await page.goto(url);
  return page;
}

/** No serious finding and no sideways scroll, in light on a desk and in dark on a phone. */
export async function expectAccessible(page: Page) {
  await page.locator("h1").waitFor();
  await expect.poll(() => page.locator(".loading").count(), { timeout: 30_000 }).toBe(0);
  await page.evaluate(`window.axe ? null : void (0, function () { ${axe.source} }).call(window)`);
  for (const [colorScheme, width] of [
    ["dark", 375],
    ["light", 1280],
  ] as const) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    const { violations } = (await page.evaluate("axe.run({ resultTypes: ['violations'] })")) as axe.AxeResults;
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    expect(serious.map(({ id, nodes }) => `${colorScheme} ${id}: ${nodes[0].html}`)).toEqual([]);
    await expect.poll(() => page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(width);
  }
}
