import { setTimeout as sleep } from "node:timers/promises";
import type { Report } from "@tasteloop/core";
import type { Db, Store } from "@tasteloop/store";
import { type Config, loadConfig } from "./config.ts";
import { type Project, stateDirOf } from "./project.ts";

/** All that a stage needs from the outside. */
export interface Job {
  dir: string;
  stateDir: string;
  config: Config;
  store: Store;
  db: Db;
  /** Set inside the loop. */
  round?: number;
  signal: AbortSignal;
  report: Report;
  /** Registers a step to take when the job ends, however it ends. The last one registered goes first. */
  defer(cleanUp: () => Promise<void>): void;
}

/** Runs some work with the settings as they are now, so that a long-lived server sees edits to them. */
export async function runJob<T>(
  { dir, store }: Project,
  caller: Pick<Job, "signal" | "report">,
  work: (job: Job) => Promise<T>,
): Promise<T> {
  const cleanUps: (() => Promise<void>)[] = [];
  const config = await loadConfig(dir);
  const defer = (cleanUp: () => Promise<void>): void => void cleanUps.unshift(cleanUp);
  try {
    return await work({ dir, stateDir: stateDirOf(dir), config, store, db: store.db, defer, ...caller });
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
    await store.tidy();
  }
}

/** Runs `work` once no other command is in the same stage, so that two of them never pay for one result. */
export async function exclusively<T>(job: Job, stage: string, work: () => Promise<T>): Promise<T> {
  let unlock = await job.store.tryLock(stage);
  if (!unlock) job.report({ stage, message: "waiting for another command that is in this stage" });
  while (!unlock) {
    await sleep(500, undefined, { signal: job.signal });
    unlock = await job.store.tryLock(stage);
  }
  try {
    return await work();
  } finally {
    await unlock();
  }
}
