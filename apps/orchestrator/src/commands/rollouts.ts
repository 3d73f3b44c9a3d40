import type { RolloutResult } from "../stages/rollout.ts";
import { action, type Commands } from "./action.ts";
import { wholeNumber } from "./arguments.ts";
import { causeLines, listed, OUTCOMES, skippedLines } from "./stage-output.ts";

function describe(result: RolloutResult): string {
  const outcomes = listed(result, OUTCOMES);
  return [
    `Tasks: ${result.tasks}. New attempts: ${result.attempts}${outcomes && ` (${outcomes})`}.`,
    ...causeLines("Unscored", result.unscoredReasons),
    ...skippedLines(result.skipped),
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
