import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "@tasteloop/core";
import { countAll } from "@tasteloop/store/counts";
import { openRound } from "@tasteloop/store/rounds";
import type { Job } from "../job.ts";
import { importPaths } from "../stages/import.ts";
import { hasTaskFolder } from "./fan-out.ts";
import { runRound } from "./round.ts";

export interface LoopOptions {
  /** A round that is resumed counts as one. Without a number, the loop goes on until it is stopped. */
  rounds?: number;
}

/** Imports the watched folders, and says whether the project's trajectories or their outcomes changed. */
async function importWatched(job: Job): Promise<boolean> {
  const paths = job.config.loop.watch.map((path) => resolve(job.dir, path));
  if (paths.length === 0) return false;
  const tally = async (): Promise<string> => JSON.stringify((await countAll(job.db)).trajectories);
  const before = await tally();
  await importPaths(job, { paths });
  return before !== (await tally());
}

async function waitForRuns(job: Job): Promise<void> {
  job.report({ stage: "loop", message: "waiting for new runs or tasks" });
  while (!hasTaskFolder(job) && !(await importWatched({ ...job, report: () => {} }))) {
    await sleep(job.config.loop.pollSeconds * 1000, undefined, { signal: job.signal });
  }
}

async function checkSources(job: Job): Promise<void> {
  if (hasTaskFolder(job) || job.config.loop.watch.length > 0 || (await countAll(job.db)).trajectories.total > 0) return;
  throw new UserError(
    `There is no task folder at ${job.config.tasks} and no imported run. Run \`tasteloop init\` for a starter project, or \`tasteloop import\` your own runs.`,
  );
}

/** Gives the number of rounds that it finished. */
export async function runLoop(job: Job, { rounds = Number.POSITIVE_INFINITY }: LoopOptions): Promise<number> {
  await checkSources(job);
  const unlock = await job.store.tryLock("loop");
  if (!unlock) throw new UserError("The loop is already running on this project. Stop that one first.");
  job.defer(unlock);
  for (let done = 0; done < rounds; done++) {
    if (done > 0 && !hasTaskFolder(job)) {
      if (job.config.loop.watch.length === 0) return done;
      await waitForRuns(job);
    } else await importWatched(job);
    const round = await openRound(job.db);
    job.report({ stage: "loop", message: `round ${round}` });
    await runRound({ ...job, round });
    await job.store.tidy();
  }
  return rounds;
}
