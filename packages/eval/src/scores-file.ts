import { messageOf, UserError } from "@tasteloop/core";
import { parse } from "yaml";

const SHAPE = 'The scores file needs one line for each model, such as "fast: 61.5", or a JSON object.';

function parsePairs(text: string): unknown {
  try {
    // Every value is read as text, so that a model named 4.10 keeps its name.
    return parse(text, { schema: "failsafe", mapAsMap: true, logLevel: "error" });
  } catch (error) {
    throw new UserError(`${SHAPE} ${messageOf(error)}`);
  }
}

/** Reads `model: score` pairs, in YAML or as a JSON object. */
export function parseScores(text: string): Map<string, number> {
  const pairs = parsePairs(text);
  if (!(pairs instanceof Map)) throw new UserError(SHAPE);
  const scores = new Map<string, number>();
  for (const [model, score] of pairs) {
    const value = typeof score === "string" && score.trim() ? Number(score) : Number.NaN;
    if (!Number.isFinite(value)) {
      throw new UserError(`The score of ${model} is ${JSON.stringify(score)}. Write a plain number, such as 61.5.`);
    }
    scores.set(String(model), value);
  }
  return scores;
}
