import { forkId } from "../../dashboard/seed.ts";
import { serving, timeToShow, withBrowser } from "../../dashboard/serving.ts";
import type { Project, Timing } from "../timing.ts";

const PATHS = [
  "/",
  "/rounds",
  "/forks",
  `/forks/${forkId(1)}`,
  "/trajectories",
  "/trajectories/tasks/t1",
  "/trajectories/long?step=6999",
  "/models",
  "/models?view=students",
  "/models?view=studies",
  "/review",
  "/review?view=agreement",
  "/forecast",
];

/** Each page's first visit after the server starts, in Chromium. */
export async function* measure({ dir, env }: Project): AsyncGenerator<Timing> {
  const timings: Timing[] = [];
  await serving(dir, env, (link) =>
    withBrowser(async (browser) => {
      const { origin, hash } = new URL(link);
      // The browser's own start is no part of a page.
      await timeToShow(browser, `${origin}/nowhere`);
      for (const path of PATHS)
        timings.push({ name: `page ${path}`, ms: await timeToShow(browser, origin + path + hash), targetMs: 1000 });
    }),
  );
  yield* timings;
}
