import type { Report } from "@tasteloop/core";
import { sum } from "./interval.ts";
import { type Answer, answersOf, type Result } from "./run.ts";

const EVERY_MS = 250;

/** Null as soon as one reply's price is unknown. */
export function totalCost(answers: readonly Answer[]): number | null {
  return answers.some(({ cost }) => cost === null) ? null : sum(answers.map(({ cost }) => cost ?? 0));
}

function duration(seconds: number): string {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** Reports where a run starts, and gives the function to call with each new answer. */
export function trackProgress(name: string, results: readonly Result[], report?: Report): (answer: Answer) => void {
  const earlier = answersOf(results);
  const [stage, total, start] = [`eval ${name}`, 2 * results.length, performance.now()];
  let [done, cost, shownAt] = [earlier.length, totalCost(earlier), 0];
  report?.({ stage, message: done > 0 ? `${done} answers kept from before` : "starting", done, total });
  return (answer: Answer): void => {
    done++;
    cost = cost === null || answer.cost === null ? null : cost + answer.cost;
    const elapsed = performance.now() - start;
    if (done < total && elapsed - shownAt < EVERY_MS) return;
    shownAt = elapsed;
    const parts = cost === null ? ["price unknown"] : [`$${cost.toFixed(2)}`];
    if (done < total) {
      if (cost) parts.push(`about $${((cost * total) / done).toFixed(2)} in all`);
      parts.push(`${duration(((elapsed / 1000) * (total - done)) / (done - earlier.length))} left`);
    }
    report?.({ stage, message: parts.join(", "), done, total });
  };
}
