import type { Drop, Step } from "@tasteloop/core";
import { observedIn, writtenIn } from "./actions.ts";
import { holds } from "./evidence.ts";
import type { Proposal } from "./proposal.ts";
import { phrasesOf, wordsOf } from "./words.ts";

const PHRASE = 5;
/** Names that nobody guesses: an error class, a snake_case name, a code that mixes letters and digits, a long number. */
const TELLING_NAME =
  /\b(?:\w+(?:Error|Exception)|[a-z]+(?:_[a-z0-9]+)+|(?=[A-Z]*\d)(?=\d*[A-Z])[A-Z\d]{5,}|\d+\.\d{3,})\b/g;
/** The share of an option's phrases that, found in the prefix's last step, means that it was announced there. */
const ANNOUNCED = 0.5;

function plain(text: string): string {
  return ` ${wordsOf(text).join(" ")} `;
}

function textOf(steps: readonly Step[]): string {
  return steps.map((step) => `${writtenIn(step)}\n${observedIn(step)}`).join("\n");
}

/** A name or phrase of the option that the agent first met in an output after the fork. */
export function checkWording(option: string, instruction: string, prefix: Step[], later: Step[]): Drop | null {
  const known = plain(`${instruction}\n${textOf(prefix)}`);
  const terms = [...(option.match(TELLING_NAME) ?? []), ...phrasesOf(option, PHRASE)];
  let unknown = terms.map(plain).filter((term) => !known.includes(term));
  for (const step of later) {
    if (unknown.length === 0) break;
    const [written, observed] = [plain(writtenIn(step)), plain(observedIn(step))];
    unknown = unknown.filter((term) => !written.includes(term));
    const learned = unknown.find((term) => observed.includes(term));
    if (learned) {
      return { reason: "hindsight_wording", detail: `"${learned.trim()}" first appears in an output after the fork.` };
    }
  }
  return null;
}

/** Whether the prefix already shows how the choice goes. */
export function checkPrefix(proposal: Proposal, prefix: Step[]): Drop | null {
  if ("failure" in proposal) {
    const { commitment, failure } = proposal;
    if (prefix.some((step) => holds(writtenIn(step), commitment.quote) && holds(observedIn(step), failure.quote))) {
      return { reason: "hindsight_prefix", detail: "The prefix already shows the worse option failing." };
    }
  }
  const lastWords = plain(prefix.at(-1)?.text ?? "");
  const announced = (option: string, other: string): boolean => {
    const shared = new Set(phrasesOf(other, 3));
    const own = phrasesOf(option, 3).filter((phrase) => !shared.has(phrase));
    return own.filter((phrase) => lastWords.includes(` ${phrase} `)).length > Math.max(2, ANNOUNCED * own.length);
  };
  return announced(proposal.better, proposal.worse) || announced(proposal.worse, proposal.better)
    ? { reason: "hindsight_prefix", detail: "The prefix's last step already announces one of the options." }
    : null;
}
