import { setImmediate as nextTurn } from "node:timers/promises";

/**
 * Gives a function that asks for a run of `work` which starts after the call. Runs never overlap, and all who ask while
 * one is waiting share it, so batches grow by themselves when the database is what holds things up.
 */
export function coalesce<T>(work: () => Promise<T>): () => Promise<T> {
  let last: Promise<unknown> = Promise.resolve();
  let next: Promise<T> | undefined;
  return () => {
    next ??= last
      .then(() => nextTurn())
      .then(() => {
        next = undefined;
        return work();
      });
    last = next.catch(() => {});
    return next;
  };
}
