import { hashOf, type Step, type Trajectory } from "@tasteloop/core";
import { turnOf } from "../loop/conversation.ts";

export interface Run extends Trajectory {
  /** Set on a branch: how many of its parent's steps it shares. */
  branchStep?: number;
}

/** The moment before a step. Runs that did the same things, to the same effect on the files, share it. */
export interface Moment {
  key: string;
  runs: Run[];
}

function deedOf(step: Step): unknown {
  return [turnOf(step).commands, step.state];
}

/** For each run of one task, the moment before each of its steps. */
export function pathsOf(runs: readonly Run[]): Map<Run, Moment[]> {
  const moments = new Map<string, Moment>();
  const pathOf = (run: Run): Moment[] => {
    let key = hashOf(run.task.id, run.settings);
    return run.steps.map((step) => {
      const moment = moments.get(key) ?? { key, runs: [] };
      moments.set(key, moment);
      moment.runs.push(run);
      key = hashOf(key, deedOf(step));
      return moment;
    });
  };
  return new Map(runs.map((run) => [run, pathOf(run)]));
}

/** The steps after the first that changed the files, or may have. */
export function changesIn({ steps }: Run): number[] {
  return steps.flatMap(({ actions, state }, at) =>
    at > 0 && actions.length > 0 && (state === undefined || state !== steps[at - 1]?.state) ? [at] : [],
  );
}
