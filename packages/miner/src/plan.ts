import type { Candidate, Trajectory } from "@tasteloop/core";
import { failureOf } from "./actions.ts";
import { idOf, type Policy } from "./backlog.ts";
import { findDetours } from "./decisions.ts";
import { createFold } from "./fold.ts";
import { pairRuns } from "./pairs.ts";
import { transcriptOf } from "./transcript.ts";
import type { Wording } from "./wording.ts";

/** A failure and a later recovery take two steps. */
const DETOUR_STEPS = 2;
/** Each further candidate of a task counts for less, which spreads a small budget over tasks. */
const REPEAT_DISCOUNT = 0.85;

export interface Planned extends Candidate {
  /** Higher is likelier to hold a fork. */
  promise: number;
  /** The length of the task's text, and of each run's transcript. */
  characters: { task: number; runs: number[] };
}

export interface Plan {
  candidates: Planned[];
  tampered: number;
  withinNoise: number;
}

/** Null when the run need not be read for a detour. */
function detourPromise(run: Trajectory, wording: Wording): number | null {
  if (run.steps.length < DETOUR_STEPS) return null;
  const seen = findDetours(run).length;
  // With no model to read the run, only its outcome can vouch that an action without an error really worked.
  if (wording === "recorded") return seen > 0 && run.outcome.status !== "failed" ? 0.4 : null;
  const failures = run.steps.flatMap((step) => step.actions).filter(failureOf).length;
  return 0.05 + 0.1 * Math.min(seen, 3) + 0.02 * Math.min(failures, 8);
}

/** The unread candidates among the runs of one task. */
export function planTask(runs: readonly Trajectory[], read: readonly Candidate[], policy: Policy): Plan {
  const readIds = new Set(read.map(({ id }) => id));
  const keyOf = (members: Trajectory[]): string =>
    idOf(
      members.map(({ id, steps }) => ({ id, stepCount: steps.length })),
      policy.wording,
    );
  const taken = read.filter(({ method }) => method === "parallel").map(({ trajectoryIds }) => trajectoryIds);
  const { pairs, ...screened } = pairRuns(runs, taken, policy.pairsPerTask);
  const found = [
    ...pairs.map(({ better, worse, sameSetup, gap }) => ({
      method: "parallel" as const,
      members: [better, worse],
      promise: (sameSetup ? 0.45 : 0.3) + 0.15 * gap,
    })),
    ...runs.flatMap((run) => {
      const promise = readIds.has(keyOf([run])) ? null : detourPromise(run, policy.wording);
      return promise === null ? [] : [{ method: "detour" as const, members: [run], promise }];
    }),
  ].sort((one, other) => other.promise - one.promise);
  const candidates = found.map(({ method, members, promise }, rank): Planned => {
    const trajectoryIds = members.map(({ id }) => id);
    const { id: taskId = "", instruction = "" } = members[0]?.task ?? {};
    return {
      ...{ id: keyOf(members), taskId, method, trajectoryIds },
      promise: promise * Math.max(REPEAT_DISCOUNT ** (read.length + rank), 0.25),
      characters: {
        task: instruction.length,
        runs: members.map(({ steps }) => transcriptOf(steps, { fold: createFold() }).length),
      },
    };
  });
  return { candidates, ...screened };
}

export function likeliestFirst(candidates: readonly Planned[]): Planned[] {
  return candidates.toSorted((one, other) => other.promise - one.promise || one.id.localeCompare(other.id));
}
