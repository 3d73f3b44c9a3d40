import type { Direction, Outcome } from "@tasteloop/core";
import { numberAt } from "../fields.ts";

export const NO_OUTCOME: Outcome = { status: "unscored", reason: "The log has no outcome." };

/** True or false, also as text. */
export function verdict(passed: unknown): Outcome | undefined {
  const word = typeof passed === "string" || typeof passed === "boolean" ? String(passed).trim().toLowerCase() : "";
  return word === "true" ? { status: "passed" } : word === "false" ? { status: "failed" } : undefined;
}

export function score(metric: string, given: unknown, direction: Direction | null): Outcome {
  const value = numberAt(given) ?? Number.NaN;
  if (Number.isFinite(value)) return { status: "scored", metric, value, direction };
  return { status: "unscored", reason: `${metric} is not a finite number.` };
}

/** A reward is better when higher, by definition. 1 is a pass and 0 a failure. */
export function reward(given: unknown, metric = "reward"): Outcome {
  const value = numberAt(given);
  if (value === 1 || value === 0) return { status: value === 1 ? "passed" : "failed" };
  return verdict(given) ?? score(metric, value, "higher");
}

/** Picks one of several named scores: the user's, else the usual one, else the only one. Never one at random. */
export function chooseScore(
  scores: Record<string, unknown>,
  preferred: (string | undefined)[],
  read: (metric: string, value: unknown) => Outcome,
): Outcome {
  const names = Object.keys(scores);
  const name = preferred.find((one) => one && names.includes(one)) ?? (names.length === 1 ? names[0] : undefined);
  if (name !== undefined) return read(name, scores[name]);
  if (names.length === 0) return NO_OUTCOME;
  return { status: "unscored", reason: `Several scores (${names.join(", ")}): choose one with --metric.` };
}

/** The outcome to keep when a stored run is given one again. Neither a known outcome nor a direction is ever lost. */
export function laterOutcome(stored: Outcome, read: Outcome): Outcome {
  if (read.status === "unscored") return stored;
  const sameMetric = read.status === "scored" && stored.status === "scored" && read.metric === stored.metric;
  return sameMetric ? { ...read, direction: read.direction ?? stored.direction } : read;
}
