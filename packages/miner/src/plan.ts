import type { Candidate } from "@tasteloop/core";
import { idOf, type Policy } from "./backlog.ts";
import { pairRuns } from "./pairs.ts";
import type { Profile } from "./profile.ts";

/** Each further candidate of a task counts for less, which spreads a small budget over tasks. */
const REPEAT_DISCOUNT = 0.85;
const LEAST_DISCOUNT = 0.25;

export interface Planned extends Candidate {
  /** Higher is likelier to hold a fork. */
  promise: number;
  runs: Profile[];
}

export interface Plan {
  candidates: Planned[];
  tampered: number;
  withinNoise: number;
}

/** The unread candidates among the runs of one task. */
export function planTask(runs: readonly Profile[], read: readonly Candidate[], policy: Policy): Plan {
  const candidateOf = (members: [Profile] | [Profile, Profile], promise: number): Planned => ({
    id: idOf(members, policy.wording),
    taskId: members[0].taskId,
    method: members.length === 1 ? "detour" : "parallel",
    trajectoryIds: members.map(({ id }) => id),
    promise,
    runs: members,
  });
  const readIds = new Set(read.map(({ id }) => id));
  const taken = read.filter(({ method }) => method === "parallel").map(({ trajectoryIds }) => trajectoryIds);
  const { pairs, ...screened } = pairRuns(runs, taken, policy.pairsPerTask);
  const candidates = [
    ...pairs.map(({ better, worse, sameSetup, gap }) =>
      candidateOf([better, worse], (sameSetup ? 0.45 : 0.3) + 0.15 * gap),
    ),
    ...runs.flatMap((run) => (run.detour === null ? [] : candidateOf([run], run.detour))),
  ]
    .filter(({ id }) => !readIds.has(id))
    .sort((one, other) => other.promise - one.promise);
  for (const [rank, candidate] of candidates.entries()) {
    candidate.promise *= Math.max(REPEAT_DISCOUNT ** (read.length + rank), LEAST_DISCOUNT);
  }
  return { candidates, ...screened };
}

export function likeliestFirst(candidates: readonly Planned[]): Planned[] {
  return candidates.toSorted((one, other) => other.promise - one.promise || one.id.localeCompare(other.id));
}
