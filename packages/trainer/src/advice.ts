import { clip, fitPrefix, otherSide, type Question, renderQuestion, type Side } from "@tasteloop/core";
import { fitsTokens, type Model, pickOption } from "@tasteloop/models";
import { ADVICE_HEADER, adviceNote, situationAfter } from "./advice-prompts.ts";

const SITUATION_LIMIT = 240;

export interface Decision {
  side: Side;
  /** The log-odds for that side, summed over both orders. */
  margin: number;
}

/** Asks both orders and sums their log-odds, which cancels position bias. Null on a tie, or when nothing fits. */
export async function decide(model: Model, question: Question, signal: AbortSignal): Promise<Decision | null> {
  const prefix = await fitPrefix(question.prefix, (candidate) => {
    const { system, user } = renderQuestion({ ...question, prefix: candidate }, false);
    return fitsTokens(`${system}\n${user}`, model.contextTokens);
  });
  if (prefix === null) return null;
  const oddsOfA = async (reversed: boolean): Promise<number> => {
    const { logOdds, place } = await pickOption(model, renderQuestion({ ...question, prefix }, reversed), { signal });
    return logOdds ?? (place === null ? 0 : 1 - 2 * place);
  };
  const [stored, reversed] = await Promise.all([oddsOfA(false), oddsOfA(true)]);
  const sum = stored - reversed;
  return sum === 0 ? null : { side: sum > 0 ? 0 : 1, margin: Math.abs(sum) };
}

/** The text that goes before a task: the header, then a note for each decided fork. */
export function renderAdvice(decided: readonly { question: Question; side: Side }[]): string {
  const notes = decided.map(({ question: { prefix, options }, side }) => {
    const lastStep = [...prefix.matchAll(/^\[\d+\] (.*)/gm)].at(-1)?.[1];
    const situation = situationAfter(lastStep && clip(lastStep, SITUATION_LIMIT));
    return adviceNote({ situation, avoid: options[otherSide(side)], take: options[side] });
  });
  return [ADVICE_HEADER, ...new Set(notes)].join("\n\n");
}
