import { parseAnswer, type Side } from "@tasteloop/core";
import type { Recipe } from "./settings.ts";

export interface Trace {
  text: string;
  /** False when the token limit cut it off. */
  ended: boolean;
  /** Its tokens up to the answer line. */
  reasoning: number[];
  /** The letter that the teacher's logits favour after the reasoning. */
  pick: Side;
}

export type Flaw = "too_long" | "malformed" | "too_short" | "cites_note" | "wrong_answer";

const FEWEST_TOKENS = 32;
const CITATION = new RegExp(
  [
    String.raw`\b(?:private|hindsight|privileged|provided|given)\s+(?:note|hint)\b`,
    String.raw`\b(?:the|this|that|your)\s+(?:note|hint)\b`,
    String.raw`\b(?:I|we)(?:\s+(?:was|were|am|are|have been|had been|had not been)|['’](?:m|re|ve been))\s+(?:told|informed)\b`,
  ].join("|"),
  "gi",
);

/** A task may itself be about a note or a hint, so words that the student also sees are no citation. */
function citesNote(text: string, question: string): boolean {
  const seen = question.toLowerCase();
  return [...text.matchAll(CITATION)].some(([phrase]) => !seen.includes(phrase.toLowerCase()));
}

/** Why a trace should not be taught, or null. `question` is the text that the student sees. */
export function flawOf(trace: Trace, view: { label: Side; question: string }, note: Recipe["note"]): Flaw | null {
  // A teacher that needs the letter is also helped to its answer line, so its form and length are not held against it.
  if (note === "text") {
    const answer = parseAnswer(trace.text);
    if (!trace.ended || answer === null) return "malformed";
    if (trace.reasoning.length < FEWEST_TOKENS) return "too_short";
    if (answer !== view.label) return "wrong_answer";
  }
  if (citesNote(trace.text, view.question)) return "cites_note";
  return trace.pick === view.label ? null : "wrong_answer";
}
