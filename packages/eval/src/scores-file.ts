import { UserError } from "@tasteloop/core";
import { parseDocument } from "yaml";

/** Reads `model: score` pairs, in YAML or as a JSON object. */
export function parseScores(text: string): Map<string, number> {
  // Every value is read as text, so that a model named 4.10 keeps its name.
  const document = parseDocument(text, { schema: "failsafe" });
  const pairs: unknown = document.errors.length > 0 ? null : document.toJS({ mapAsMap: true });
  if (!(pairs instanceof Map)) {
    const cause = document.errors[0]?.message ?? "";
    throw new UserError(
      `The scores file needs one line for each model, such as "fast: 61.5", or a JSON object. ${cause}`,
    );
  }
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
