import { percent, plural } from "@tasteloop/core/numbers";
import type { Bias, Cue } from "@tasteloop/miner";
import type { JudgeResult } from "../stages/judge.ts";
import type { MineResult } from "../stages/mine.ts";
import type { Estimate } from "../stages/mine-estimate.ts";
import { action, type Commands, type Output } from "./action.ts";
import { wholeNumber } from "./arguments.ts";
import { causeLines, commonestFirst } from "./stage-output.ts";

interface Options {
  limit?: number;
  dryRun?: boolean;
}

function countsLine(title: string, counts: Record<string, number>): string[] {
  const entries = commonestFirst(counts);
  return entries.length === 0 ? [] : [`${title}: ${entries.map(([name, count]) => `${name} ${count}`).join(", ")}.`];
}

function biasLines({ longer, first }: Bias): string[] {
  const line = (name: string, { right, of, p, predicts }: Cue): string[] => {
    const verdict = predicts ? "This gives the label away" : "No sign of bias";
    return of === 0
      ? []
      : [`The ${name} option is the better in ${right} of ${of}. ${verdict} (p = ${p.toPrecision(2)}).`];
  };
  return [...line("longer", longer), ...line("first", first)];
}

/** Work that got no usable reply is no success, though the rest has been saved. */
function outcome(result: MineResult | JudgeResult, lines: string[]): Output {
  const failures = causeLines("Left for the next run", result.failed);
  const text = [...lines, ...biasLines(result.bias), ...failures].join("\n");
  return { json: result, text, failed: failures.length > 0 };
}

function describeMining(result: MineResult): Output {
  const { candidates, proposed, dropped, waiting, screened } = result;
  return outcome(result, [
    candidates + waiting === 0
      ? "Nothing new to mine. Add runs with `tasteloop import` or `tasteloop rollout`."
      : `Read ${plural(candidates, "candidate")} and proposed ${plural(proposed, "fork")}; ${waiting} waiting.`,
    ...countsLine("Dropped", dropped),
    ...(screened.tampered > 0 ? [`${screened.tampered} runs changed their grader and are never the better side.`] : []),
    ...(screened.withinNoise > 0 ? [`${screened.withinNoise} pairs differ by no more than the noise.`] : []),
  ]);
}

function describeJudging(result: JudgeResult): Output {
  const { judged, accepted, dropped, waiting, withoutHorizon, horizons, agreement } = result;
  return outcome(result, [
    judged + waiting === 0
      ? "Nothing new to judge. Propose forks with `tasteloop mine`."
      : `Judged ${plural(judged, "fork")} and accepted ${accepted.toLocaleString("en")}; ${waiting} waiting.`,
    ...countsLine("Dropped", dropped),
    ...countsLine("Horizons", horizons),
    ...(withoutHorizon > 0 ? [`${withoutHorizon} accepted forks got no horizon. The next run asks again.`] : []),
    ...agreement.map(
      ({ filter, judges, forks, agreement: share, kappa }) =>
        `${filter}: ${judges.join(" and ")} agree on ${percent(share)} of ${forks} (kappa ${kappa?.toFixed(2) ?? "undefined"}).`,
    ),
  ]);
}

function describeEstimate(estimate: Estimate, opening: string): Output {
  const { calls, inputTokens, outputTokens, usd, unpriced } = estimate;
  const [input, output] = [inputTokens, outputTokens].map((tokens) => tokens.toLocaleString("en-US"));
  const cost =
    usd === null ? `unknown: set a price for ${unpriced.join(", ")} in tasteloop.yaml` : `$${usd.toFixed(2)}`;
  const text = `${opening} ${calls} calls, ${input} input tokens and about ${output} output tokens.\nCost, before caching and reasoning tokens: ${cost}. Nothing was sent.`;
  return { json: estimate, text };
}

export function register({ root }: Commands): void {
  root
    .command("mine")
    .description("propose forks from the runs that have not been read")
    .option("--limit <n>", "read only the n likeliest runs and pairs", wholeNumber())
    .option("--dry-run", "estimate calls, tokens and cost; send nothing")
    .action(
      action(async ({ api, follow }, { limit, dryRun }: Options): Promise<Output> => {
        if (!dryRun) return describeMining(await follow(api.mining.mine.mutate({ limit })));
        const estimate = await follow(api.mining.estimateMining.mutate({ limit }));
        return describeEstimate(estimate, `${estimate.candidates} candidates take`);
      }),
    );
  root
    .command("judge")
    .description("put the proposed forks to the panel")
    .option("--limit <n>", "judge only n forks, spread over tasks", wholeNumber())
    .option("--dry-run", "estimate the most calls, tokens and cost; send nothing")
    .action(
      action(async ({ api, follow }, { limit, dryRun }: Options): Promise<Output> => {
        if (!dryRun) return describeJudging(await follow(api.mining.judge.mutate({ limit })));
        const estimate = await follow(api.mining.estimateJudging.mutate({ limit }));
        return describeEstimate(estimate, `${estimate.forks} forks take at most`);
      }),
    );
}
