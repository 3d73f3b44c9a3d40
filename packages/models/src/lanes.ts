import { backoffMs, onAbort } from "./waiting.ts";

/** A refusal after this long without one is news, and pauses every lane. */
const CALM_MS = 60_000;
/** What one answer takes off its lane's strikes. The less, the fewer refusals for each answer under a steady limit. */
const FORGIVEN = 0.25;

export interface Lane {
  /** Recent refusals. */
  strikes: number;
  readyAt: number;
}

interface Waiter {
  notBefore: number;
  start(lane: Lane): void;
  fail(error: unknown): void;
}

/**
 * Adaptive concurrency. A request runs in one of a fixed number of lanes. A lane that the endpoint refuses rests, for
 * longer the more often that happens, while its request moves to another. So the lanes at work settle at what the endpoint
 * allows, whether it limits requests at once, a second or a window, and the resting ones keep trying for more.
 */
export class Lanes {
  private readonly idle: Lane[];
  /** Retries go before first tries. */
  private readonly retries = new Set<Waiter>();
  private readonly fresh = new Set<Waiter>();
  private pausedUntil = 0;
  private refusedAt = Number.NEGATIVE_INFINITY;
  private timer: NodeJS.Timeout | undefined;

  constructor(count: number) {
    this.idle = Array.from({ length: count }, (): Lane => ({ strikes: 0, readyAt: 0 }));
  }

  take(signal: AbortSignal | undefined, retryInMs?: number): Promise<Lane> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const queue = retryInMs === undefined ? this.fresh : this.retries;
      const forget = onAbort(signal, () => {
        waiter.fail(signal?.reason);
        this.dispatch();
      });
      const leave =
        <T>(end: (value: T) => void) =>
        (value: T): void => {
          queue.delete(waiter);
          forget();
          end(value);
        };
      const waiter = { notBefore: performance.now() + (retryInMs ?? 0), start: leave(resolve), fail: leave(reject) };
      queue.add(waiter);
      this.dispatch();
    });
  }

  release(lane: Lane): void {
    lane.strikes = Math.max(0, lane.strikes - FORGIVEN);
    this.idle.push(lane);
    this.dispatch();
  }

  /** Gives back a lane whose request was refused for load. */
  rest(lane: Lane, retryAfterMs = 0): void {
    const now = performance.now();
    if (now - this.refusedAt > CALM_MS) this.pausedUntil = now + retryAfterMs;
    this.refusedAt = now;
    lane.readyAt =
      now + Math.max(retryAfterMs + Math.random() * Math.min(retryAfterMs, 1000), backoffMs(++lane.strikes));
    this.idle.unshift(lane);
    this.dispatch();
  }

  /** Fails every request that has not started. */
  failWaiting(error: unknown): void {
    for (const waiter of [...this.retries, ...this.fresh]) waiter.fail(error);
    this.dispatch();
  }

  private dispatch(): void {
    clearTimeout(this.timer);
    while (this.idle.length > 0 && this.retries.size + this.fresh.size > 0) {
      const now = performance.now();
      const place = this.idle.findLastIndex((lane) => lane.readyAt <= now);
      const waiter = [...this.retries].find((retry) => retry.notBefore <= now) ?? this.fresh.values().next().value;
      if (place < 0 || !waiter || now < this.pausedUntil) {
        const laneAt = Math.min(...this.idle.map((lane) => lane.readyAt));
        const waiterAt = waiter ? now : Math.min(...[...this.retries].map((retry) => retry.notBefore));
        this.timer = setTimeout(() => this.dispatch(), Math.max(laneAt, waiterAt, this.pausedUntil) - now);
        return;
      }
      for (const lane of this.idle.splice(place, 1)) waiter.start(lane);
    }
  }
}
