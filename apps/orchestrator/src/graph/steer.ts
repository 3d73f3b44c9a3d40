import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, type Progress, UserError } from "@tasteloop/core";
import { beat, endLoop, startLoop, type Wish } from "@tasteloop/store/loop-state";
import { listRounds, updateRound } from "@tasteloop/store/rounds";
import { type Job, runJob } from "../job.ts";
import type { LoopOptions } from "./loop.ts";

const BEAT_MS = 1000;

type Loop = (job: Job, options: LoopOptions) => Promise<number>;

interface Helm {
  wish: Wish;
  /** The work under way. Null while the loop is paused. */
  stint: AbortController | null;
  /** Progress that is not saved yet. */
  news: Progress | null;
}

/** Tells the database that the loop lives and how far it is, and hears what is wished of it. */
async function keepInTouch({ db }: Job, helm: Helm, ended: AbortSignal): Promise<void> {
  while (await sleep(BEAT_MS, true, { signal: ended }).catch(() => false)) {
    const progress = helm.news;
    helm.news = null;
    // The loop sits out an outage of the database, and so does this.
    helm.wish = await beat(db, { paused: !helm.stint, progress }).catch(() => helm.wish);
    if (helm.wish !== "run") helm.stint?.abort();
  }
}

async function countFinished({ db }: Job): Promise<number> {
  return (await listRounds(db)).filter(({ finishedAt }) => finishedAt).length;
}

async function markOpenRound({ db }: Job, change: Parameters<typeof updateRound>[2]): Promise<number | null> {
  const last = (await listRounds(db)).at(-1);
  if (!last || last.finishedAt) return null;
  await updateRound(db, last.number, change);
  return last.number;
}

async function cancelRound(job: Job): Promise<void> {
  const round = await markOpenRound(job, { error: "Cancelled.", finishedAt: new Date() });
  const { StoreCheckpointer } = await import("./checkpointer.ts");
  if (round) await new StoreCheckpointer(job.db).deleteThread(`round-${round}`);
  job.report({ stage: "loop", message: "cancelled from the dashboard" });
}

async function follow(job: Job, helm: Helm, loop: Loop, { rounds }: LoopOptions): Promise<number> {
  const before = await countFinished(job);
  const report = (progress: Progress): void => {
    helm.news = progress;
    job.report(progress);
  };
  for (let done = 0; ; ) {
    const stint = new AbortController();
    helm.stint = stint;
    try {
      const caller = { signal: AbortSignal.any([job.signal, stint.signal]), report };
      return done + (await runJob(job, caller, (inner) => loop(inner, { rounds: rounds && rounds - done })));
    } catch (error) {
      if (job.signal.aborted || !stint.signal.aborted) throw error;
    }
    helm.stint = null;
    done = (await countFinished(job)) - before;
    if (done === rounds) return done;
    await markOpenRound(job, { error: null });
    if (helm.wish === "pause") job.report({ stage: "loop", message: "paused from the dashboard" });
    while (helm.wish === "pause") await sleep(BEAT_MS / 10, undefined, { signal: job.signal });
    if (helm.wish === "cancel") return cancelRound(job).then(() => done);
  }
}

/** Runs the loop so that any process on the database can watch, pause, resume or cancel it. Gives the rounds finished. */
export async function runSteered(job: Job, loop: Loop, options: LoopOptions): Promise<number> {
  const unlock = await job.store.tryLock("helm");
  if (!unlock) throw new UserError("The loop is already running on this project. Stop that one first.");
  job.defer(unlock);
  await startLoop(job.db);
  const helm: Helm = { wish: "run", stint: null, news: null };
  const ended = new AbortController();
  const inTouch = keepInTouch(job, helm, ended.signal);
  let failure: string | null = null;
  try {
    return await follow(job, helm, loop, options);
  } catch (error) {
    if (!job.signal.aborted) failure = messageOf(error);
    throw error;
  } finally {
    ended.abort();
    await inTouch;
    // With the database gone, the loop's own error says more.
    await endLoop(job.db, failure).catch(() => {});
  }
}
