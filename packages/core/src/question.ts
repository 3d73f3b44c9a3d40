import { otherSide, type Question, type Side } from "./fork.ts";

export const LETTERS = ["A", "B"] as const;
export const ANSWER_LEAD = "ANSWER:";
export const QUESTION_PROMPT_VERSION = "question-1";

export interface Prompt {
  system: string;
  user: string;
}

/** Maps a stored side to its place on the page, and a place on the page back to its stored side. */
export function sideInOrder(side: Side, reversed: boolean): Side {
  return reversed ? otherSide(side) : side;
}

export function renderOptions(options: Question["options"], reversed: boolean): string {
  return `Option A:\n${options[sideInOrder(0, reversed)]}\n\nOption B:\n${options[sideInOrder(1, reversed)]}`;
}

/** The options come last, so both orders share all that is before them: in a provider's cache and in training. */
export function renderQuestion({ query, prefix, options }: Question, reversed: boolean): Prompt {
  return {
    system: "An agent is partway through a task and has two possible next steps. Say which will turn out better.",
    user: [
      `Task:\n${query}`,
      `Steps so far:\n${prefix || "(none)"}`,
      renderOptions(options, reversed),
      `Which option is better? End with the line "${ANSWER_LEAD} A" or "${ANSWER_LEAD} B".`,
    ].join("\n\n"),
  };
}
