import { UserError } from "@tasteloop/core";
import type { Unlock } from "@tasteloop/store";
import type { Job } from "../job.ts";

/**
 * Keeps other loops out until the job ends.
 * Gives a function that takes the lock afresh, since a restart of the database frees it without a word.
 */
export async function holdLock(job: Job, name: string): Promise<() => Promise<void>> {
  let unlock: Unlock | null = null;
  const release = async (): Promise<void> => {
    await unlock?.();
    unlock = null;
  };
  const take = async (): Promise<void> => {
    await release();
    unlock = await job.store.tryLock(name);
    if (!unlock) throw new UserError("The loop is already running on this project. Stop that one first.");
  };
  job.defer(release);
  await take();
  return take;
}
