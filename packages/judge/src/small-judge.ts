import { clip, LETTERS, renderOptions, sideInOrder, type Vote } from "@tasteloop/core";
import type { ScoreRequest } from "@tasteloop/models";
import type { Answer } from "./ballot.ts";
import type { Seat } from "./panel.ts";
import { smallPrompt, WHICH_FAILED, WHICH_SUCCEEDED, WITHHELD } from "./prompts.ts";
import type { Case } from "./record.ts";

const OPTION_CHARACTERS = 420;
/** Log-odds smaller than this are no preference. */
const MARGIN = 0.1;

/** Its two choices are the answers that favour option A and option B, in that order. */
export function smallRequest(fork: Case, filter: Vote["filter"], reversed: boolean): ScoreRequest {
  const [first, second] = fork.question.options;
  const options = renderOptions([clip(first, OPTION_CHARACTERS), clip(second, OPTION_CHARACTERS)], reversed);
  const resultAt = (place: 0 | 1): string =>
    filter === "trivial" ? WITHHELD : fork.evidence.branches[sideInOrder(place, reversed)].outcome;
  // A detour's results are outputs, and an error is easier to recognise than a success, which often prints nothing.
  const asksForError = filter === "undecidable" && fork.method === "detour";
  const { question, lead } = asksForError ? WHICH_FAILED : WHICH_SUCCEEDED;
  return {
    messages: [{ role: "user", text: smallPrompt(options, [resultAt(0), resultAt(1)], question) }],
    lead,
    choices: (asksForError ? LETTERS.toReversed() : LETTERS).map((letter) => ` ${letter}`),
  };
}

/** A vote read from logits as they are. The panel's two orders deal with a leaning to one letter. */
export async function smallVote(fork: Case, filter: Vote["filter"], seat: Seat, signal?: AbortSignal): Promise<Answer> {
  const scores = await seat.judge.score?.({ ...smallRequest(fork, filter, seat.reversed), signal });
  const [a, b] = scores?.choices ?? [];
  const logOdds = (a?.logProb ?? Number.NaN) - (b?.logProb ?? Number.NaN);
  if (Number.isNaN(logOdds)) return { place: null, note: "The model gave no log-odds." };
  const place = Math.abs(logOdds) < MARGIN ? "neither" : logOdds > 0 ? 0 : 1;
  return { place, note: `Log-odds for the option shown first: ${logOdds.toFixed(2)}.` };
}
