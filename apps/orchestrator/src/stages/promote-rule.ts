import { compareRuns, estimateDifference, isRight, type Result, type Run, scoreResults } from "@tasteloop/eval";
import type { Decision } from "@tasteloop/store/students";
import type { Config } from "../config.ts";

/** 1 when both orders are right, -1 when both are wrong. A coin, or a model with one letter, averages 0. */
function edgeOf(result: Result): number {
  return Number(isRight(result, 0)) + Number(isRight(result, 1)) - 1;
}

/**
 * A student must beat the baseline, and a coin. A base that always gives one letter is never right in both orders,
 * so even a student that has learnt nothing would beat it.
 */
export function rule(
  run: Run,
  baseline: Run,
  standard: Config["loop"]["promote"],
): Pick<Decision, "kind" | "figures" | "reason"> {
  if (run.results.length === 0) {
    return { kind: "declined", figures: null, reason: "there are no accepted forks of dev tasks yet" };
  }
  const { questions, tasks, wins, losses, accuracy: gain, verdict } = compareRuns(run, baseline);
  const edge = estimateDifference(run.results.map((result) => ({ task: result.task, value: edgeOf(result) })));
  const ahead = wins > losses && verdict !== "worse";
  const significant = verdict === "better" && edge.low > 0;

  let doubt = "";
  if (ahead && edge.value <= 0) doubt = ", but it is right no more often than a coin";
  else if (ahead && standard === "significant" && !significant) doubt = ", which is not significant";
  const [student, before] = [scoreResults(run.results).accuracy, scoreResults(baseline.results).accuracy];
  return {
    kind: ahead && !doubt ? "promoted" : "declined",
    figures: { questions, tasks, wins, losses, gain, student, baseline: before },
    reason: `against ${baseline.model} it won ${wins} and lost ${losses} of ${questions} dev questions${doubt}`,
  };
}
