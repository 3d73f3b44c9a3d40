import { type Fork, type Mined, otherSide, type Side } from "@tasteloop/core";
import { RECORDED_PROMPT_VERSION } from "./prompts.ts";
import { overlap } from "./words.ts";

const SAME_CONTRAST = 0.6;
/** Two wordings of one recorded moment need much less in common to be the same fork. */
const SAME_CONTRAST_AT_ONE_STEP = 0.3;

/** What sets the options apart. Commands that differ in one flag share most words, so shared words say little. */
function contrastOf({ question }: Fork, better: Side): Set<string> {
  const termsOf = (side: Side): string[] =>
    question.options[side].toLowerCase().match(/[\p{L}\p{N}_]+|[^\s,.]/gu) ?? [];
  const [good, bad] = [termsOf(better), termsOf(otherSide(better))];
  return new Set([
    ...good.filter((term) => !bad.includes(term)).map((term) => `+${term}`),
    ...bad.filter((term) => !good.includes(term)).map((term) => `-${term}`),
  ]);
}

function sameStep(one: Fork, other: Fork, which: (label: Side) => Side): boolean {
  const [a, b] = [one, other].map((fork) => fork.evidence?.branches[which(fork.label)]);
  return a !== undefined && a.trajectoryId === b?.trajectoryId && a.step === b.step;
}

function repeats(fork: Fork, earlier: Fork): boolean {
  const [sameBetter, sameWorse] = [sameStep(fork, earlier, (label) => label), sameStep(fork, earlier, otherSide)];
  if (sameBetter && sameWorse) return true;
  if (fork.question.options.every((option) => earlier.question.options.includes(option))) return true;
  const worded = fork.generator?.promptVersion !== RECORDED_PROMPT_VERSION;
  const needed = worded && (sameBetter || sameWorse) ? SAME_CONTRAST_AT_ONE_STEP : SAME_CONTRAST;
  // Either way round: the same choice with the opposite label must not enter beside the first.
  return ([0, 1] as const).some((side) => overlap(contrastOf(fork, side), contrastOf(earlier, 0)) >= needed);
}

/** Drops each fork that asks what one of `earlier`, the task's other forks, or one before it in the list asks. */
export function dropDuplicates(results: readonly Mined[], earlier: readonly Fork[]): Mined[] {
  const kept = [...earlier];
  return results.map((mined) => {
    const { fork } = mined;
    if (!fork || mined.drop) return mined;
    const first = kept.find((other) => other.id !== fork.id && repeats(fork, other));
    if (first) return { ...mined, drop: { reason: "duplicate", detail: `It asks the same as fork ${first.id}.` } };
    kept.push(fork);
    return mined;
  });
}
