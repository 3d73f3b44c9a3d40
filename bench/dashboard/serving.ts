import { once } from "node:events";
import { type Browser, chromium } from "playwright-core";
import { startCli } from "../../test/support/cli.ts";

/** Ends when the page has a heading, nothing on it is loading, and that has been painted. */
const WHEN_SHOWN = `new Promise(function look(done, fail) {
  const problem = document.querySelector("[role=alert]");
  if (problem) return fail(new Error(problem.textContent));
  const shown = document.querySelector("h1") && !document.querySelector(".loading");
  requestAnimationFrame(() => (shown ? done(performance.now()) : look(done, fail)));
})`;

/** Does some work with the sign-in link of `tasteloop serve`. */
export async function serving<T>(dir: string, env: NodeJS.ProcessEnv, work: (link: string) => Promise<T>): Promise<T> {
  const { child, output, ended } = startCli(dir, ["serve", "--port", "0", "--json"], env);
  try {
    await Promise.race([once(child.stdout, "data"), ended]);
    return await work(JSON.parse(output.stdout).signIn);
  } finally {
    child.kill();
    await ended;
  }
}

export async function withBrowser<T>(work: (browser: Browser) => Promise<T>): Promise<T> {
  const browser = await chromium.launch({ executablePath: "/usr/bin/chromium" });
  return work(browser).finally(() => browser.close());
}

export async function medianOfThree(time: () => Promise<number>): Promise<number> {
  return [await time(), await time(), await time()].sort((a, b) => a - b)[1] ?? Number.NaN;
}

/** Milliseconds from the address to the whole page on the screen, with nothing cached in the browser. */
export async function timeToShow(browser: Browser, url: string): Promise<number> {
  const page = await browser.newPage();
  await page.goto(url, { waitUntil: "commit" });
  return page.evaluate<number>(WHEN_SHOWN).finally(() => page.close());
}
