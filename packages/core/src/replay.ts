import type { Outcome } from "./trajectory.ts";

/** One run of one option from a fork's state. */
export interface Replay {
  outcome: Outcome;
  /** Steps spent after the fork. */
  steps: number;
}

/** Pairs of replays, one of each option, from the labelled option's side. */
export interface Tally {
  wins: number;
  losses: number;
  ties: number;
  /** Of the wins and losses, those that steps spent decided. */
  winsBySteps: number;
  lossesBySteps: number;
  /** Pairs whose outcomes cannot be compared. They are no evidence. */
  unscored: number;
}

/** The chance of a win less the chance of a loss, from -1 to 1, with a 95% interval that holds whenever one stops. */
export interface Effect {
  value: number;
  low: number;
  high: number;
}

export type Verification =
  | { verdict: "confirmed" | "refuted" | "inconclusive"; effect: Effect; tally: Tally }
  | { verdict: "unverifiable"; reason: string };
