import { clip, LETTERS, renderOptions, sideInOrder, type Vote } from "@tasteloop/core";
import type { ScoreRequest } from "@tasteloop/models";
import type { Answer } from "./ballot.ts";
import type { Seat } from "./panel.ts";
import { SMALL_LEAD, smallPrompt, WITHHELD } from "./prompts.ts";
import type { Case } from "./record.ts";

const OPTION_CHARACTERS = 420;
/** A change in log-odds smaller than this is no preference. */
const MARGIN = 0.1;

export function smallRequest({ question, evidence }: Case, filter: Vote["filter"], reversed: boolean): ScoreRequest {
  const [first, second] = question.options;
  const options = renderOptions([clip(first, OPTION_CHARACTERS), clip(second, OPTION_CHARACTERS)], reversed);
  const resultAt = (place: 0 | 1): string =>
    filter === "trivial" ? WITHHELD : evidence.branches[sideInOrder(place, reversed)].outcome;
  return {
    messages: [{ role: "user", text: smallPrompt(options, [resultAt(0), resultAt(1)]) }],
    lead: SMALL_LEAD,
    choices: LETTERS.map((letter) => ` ${letter}`),
  };
}

/**
 * A vote read from logits. A small model leans to one letter whatever it reads, so its informed vote is the way that
 * the results move it from its blind answer in the same order. A model that ignores them votes for neither option.
 */
export async function smallVote(fork: Case, filter: Vote["filter"], seat: Seat, signal?: AbortSignal): Promise<Answer> {
  const logOdds = async (view: Vote["filter"]): Promise<number> => {
    const scores = await seat.judge.score?.({ ...smallRequest(fork, view, seat.reversed), signal });
    const [a, b] = scores?.choices ?? [];
    return (a?.logProb ?? Number.NaN) - (b?.logProb ?? Number.NaN);
  };
  const blind = await logOdds("trivial");
  const lean = filter === "trivial" ? blind : (await logOdds(filter)) - blind;
  if (!Number.isFinite(lean)) return { place: null, note: "The model gave no finite log-odds." };
  const note = `${filter === "trivial" ? "Log-odds for A:" : "The results moved its log-odds for A by"} ${lean.toFixed(2)}.`;
  return { place: Math.abs(lean) < MARGIN ? "neither" : lean > 0 ? 0 : 1, note };
}
