import { closest, distance } from "fastest-levenshtein";
import { z } from "zod";

function unknownKey(key: string, known: string[]): string {
  const nearest = closest(key, known);
  const isSlip = distance(key.toLowerCase(), nearest.toLowerCase()) <= Math.max(2, key.length / 3);
  return `unknown key "${key}". ${isSlip ? `Did you mean "${nearest}"?` : `The keys here are: ${known.join(", ")}.`}`;
}

/** Words for the slips that people make in a settings file. Zod's own serve for the rest. */
export function explainIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "unrecognized_keys" && issue.inst instanceof z.ZodObject) {
    const known = Object.keys(issue.inst.shape);
    return issue.keys.map((key) => unknownKey(key, known)).join(" ");
  }
  if (issue.code !== "invalid_type") return undefined;
  if (issue.input === undefined || issue.input === null) return "needs a value";
  if (issue.expected === "array") return "must be a list, such as [first, second]";
  if (issue.expected === "object" || issue.expected === "record") return "must be `key: value` lines";
  return undefined;
}
