import { setTimeout as sleep } from "node:timers/promises";
import { failure, type Handler, type Scripted } from "../../test/support/endpoint.ts";

export const ANSWER = "ANSWER: A";

export interface Limit {
  name: string;
  handler: Handler;
  /** The least time in which the endpoint can answer this many requests. */
  leastSeconds(requests: number): number;
}

function refusal(): Scripted {
  return failure(429, "Rate limit reached", "rate_limit_exceeded", { "retry-after": "1" });
}

/** A token bucket that holds one second's worth. */
export function perSecond(rate: number, latencyMs: number): Limit {
  let [tokens, filledAt] = [rate, performance.now()];
  return {
    name: `${rate} requests a second`,
    leastSeconds: (requests: number): number => (requests - rate) / rate + latencyMs / 1000,
    async handler(): Promise<Scripted> {
      const now = performance.now();
      [tokens, filledAt] = [Math.min(rate, tokens + ((now - filledAt) * rate) / 1000), now];
      if (tokens < 1) return refusal();
      tokens--;
      return sleep(latencyMs, ANSWER);
    },
  };
}

export function atOnce(places: number, latencyMs: number): Limit {
  let busy = 0;
  return {
    name: `${places} requests at once`,
    leastSeconds: (requests: number): number => (Math.ceil(requests / places) * latencyMs) / 1000,
    async handler(): Promise<Scripted> {
      if (busy >= places) return refusal();
      busy++;
      await sleep(latencyMs);
      busy--;
      return ANSWER;
    },
  };
}
