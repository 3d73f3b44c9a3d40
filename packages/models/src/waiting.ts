import { setMaxListeners } from "node:events";

/** Calls `listener` on abort, until the function that it returns is called. Thousands of requests may share a signal. */
export function onAbort(signal: AbortSignal | undefined, listener: () => void): () => void {
  if (!signal) return (): void => {};
  setMaxListeners(0, signal);
  signal.addEventListener("abort", listener, { once: true });
  return (): void => signal.removeEventListener("abort", listener);
}

/** Stops waiting for `work` on abort. The work itself goes on. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    if (signal.aborted) reject(signal.reason);
    const forget = onAbort(signal, () => reject(signal.reason));
    work.then(resolve, reject).finally(forget);
  });
}

/** Doubles from a quarter of a second to sixteen, with jitter so that those who failed together part. */
export function backoffMs(failures: number): number {
  return Math.min(250 * 2 ** (failures - 1), 16_000) * (0.75 + Math.random() / 2);
}
