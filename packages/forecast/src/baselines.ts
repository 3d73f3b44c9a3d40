import { byLabel, type Probabilities, type ScoredRow, softmax } from "./labels.ts";
import type { Library } from "./library.ts";

const PRAISE =
  /\b(?:lov(?:e|ed|ing)|great|best|good|recommend(?:ed)?|excellent|amazing|brilliant|favou?rite|wonderful)\b/i;
const BLAME = /\b(?:hat(?:e|ed)|bad|worst|awful|terrible|boring|avoid|overrated|disappoint\w+|waste)\b/i;

/** The label frequencies of the rows that are scored, which is what Brier skill is measured against. */
export function constantForecast(rows: readonly Pick<ScoredRow, "label">[]): Probabilities {
  return byLabel((label) => rows.filter((row) => row.label === label).length / rows.length);
}

/** No language model: how often the person named the target before, and among which words. */
export function mentionForecast(library: Library, name: string): Probabilities {
  const lines = library.search([name]);
  const blamed = lines.filter((line) => BLAME.test(line)).length;
  const praised = lines.filter((line) => PRAISE.test(line)).length;
  const weights = [0.15 + praised + (lines.length - blamed) / 2, 0.05 + blamed, 0.8];
  return softmax(weights.map(Math.log));
}
