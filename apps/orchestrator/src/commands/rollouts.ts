import type { RolloutResult } from "../stages/rollout.ts";
import { action, type Commands } from "./action.ts";
import { wholeNumber } from "./arguments.ts";

const REASONS_SHOWN = 5;

function describe(result: RolloutResult): string {
  const outcomes = (["passed", "failed", "scored", "unscored"] as const)
    .filter((status) => result[status] > 0)
    .map((status) => `${result[status]} ${status}`);
  const reasons = Object.entries(result.unscoredReasons).sort(([, a], [, b]) => b - a);
  return [
    `Tasks: ${result.tasks}. New attempts: ${result.attempts}${outcomes.length > 0 ? ` (${outcomes.join(", ")})` : ""}.`,
    ...reasons.slice(0, REASONS_SHOWN).map(([reason, count]) => `Unscored (${count}): ${reason}`),
    ...result.skipped.map(({ path, reason }) => `Skipped ${path}: ${reason}`),
  ].join("\n");
}

export function register({ root }: Commands): void {
  root
    .command("rollout")
    .description("run the agent until every task has enough finished attempts")
    .option("--attempts <n>", "finished attempts a task (default: rollout.attempts)", wholeNumber(1, 10_000))
    .action(
      action(async ({ api, follow }, { attempts }: { attempts?: number }) => {
        const result = await follow(api.rollouts.run.mutate({ attempts }));
        return { json: result, text: describe(result), failed: result.skipped.length > 0 };
      }),
    );
}
