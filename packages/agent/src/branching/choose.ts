import { compareOutcomes, hashOf, isRanked, type Outcome, redact } from "@tasteloop/core";
import type { Turn } from "../agent.ts";
import { type Moment, type Outline, pathsOf } from "./tree.ts";

/** Samples taken at one moment before the search moves on. */
const SAMPLES = 2;
const SAMPLES_AT_DECISION = 6;

/** Attempts that continue from one snapshot: the parent's steps before `step`. Plain JSON. */
export interface BranchGroup {
  id: string;
  taskId: string;
  parentId: string;
  step: number;
  branches: { id: string; force?: Turn }[];
}

function isMixed(outcomes: readonly Outcome[]): boolean {
  const first = outcomes.find(isRanked);
  return first !== undefined && outcomes.some((outcome) => compareOutcomes(outcome, first));
}

/** `mixed` outcomes hold a fork, and `open` ones are too few to tell. Null when branches would be wasted. */
export function prospectOf(outcomes: readonly Outcome[], settledAfter: number): "mixed" | "open" | null {
  if (isMixed(outcomes)) return "mixed";
  const ranked = outcomes.filter(isRanked).length;
  return ranked > 0 && ranked < settledAfter ? "open" : null;
}

function groupOf({ id, taskId }: Outline, step: number, branches: BranchGroup["branches"]): BranchGroup {
  return { id: hashOf("group", id, branches), taskId, parentId: id, step, branches };
}

/** The run's first decision with a listed command that no run has taken there. Taking one needs no model call. */
function untriedCommands(run: Outline, path: readonly Moment[]): BranchGroup | null {
  for (const [step, { key, outcomes, picks }] of path.entries()) {
    const open = run.choices?.[step] ?? [];
    const mayGiveUp = open.includes(null);
    // After a failure, one way to recover is all that a detour needs.
    if (mayGiveUp && outcomes.some(({ status }) => status === "passed")) continue;
    const branches = open.flatMap((command) =>
      command === null || picks.includes(redact(command))
        ? []
        : [{ id: hashOf("branch", key, command), force: { text: "", commands: [command] } }],
    );
    if (branches.length > 0) return groupOf(run, step, branches);
  }
  return null;
}

/**
 * The changes that may have lost a run: after the last moment from which another run did better, and before the
 * first from which the samples did not. With none left, that last moment is the decision, and may have more options.
 */
function suspectsIn(run: Outline, path: readonly Moment[]): number[] {
  const hopeful = path.findLastIndex(({ outcomes }) =>
    outcomes.some((other) => compareOutcomes(other, run.outcome) === 1),
  );
  const decision = path[hopeful];
  if (!decision) return [];
  const lost = path.findIndex(({ samples }, step) => step > hopeful && samples > SAMPLES);
  const changes = run.changes.filter((step) => step > hopeful && (lost < 0 || step < lost));
  if (changes.length > 0) return changes;
  return hopeful > 0 && decision.samples < SAMPLES_AT_DECISION ? [hopeful] : [];
}

function samplesAt(run: Outline, step: number, { key }: Moment, made: ReadonlySet<string>): BranchGroup {
  const branches: BranchGroup["branches"] = [];
  for (let sample = 0; branches.length < SAMPLES; sample++) {
    const id = hashOf("branch", key, sample);
    if (!made.has(id)) branches.push({ id });
  }
  return groupOf(run, step, branches);
}

/**
 * Where the next branches should start, given one task's runs by one agent, branches included, and the ids of those
 * whose state could not be brought back. Null when the runs leave nothing to find out.
 */
export function nextGroup(runs: readonly Outline[], unrestorable?: ReadonlySet<string>): BranchGroup | null {
  const paths = pathsOf(runs);
  const pathOf = (run: Outline): Moment[] => paths.get(run) ?? [];
  const parents = runs
    .filter(({ id, outcome }) => isRanked(outcome) && !unrestorable?.has(id))
    .sort((a, b) => (a.branchStep ?? -1) - (b.branchStep ?? -1) || a.id.localeCompare(b.id));
  for (const run of parents) {
    const untried = run.choices && untriedCommands(run, pathOf(run));
    if (untried) return untried;
  }

  const mixed = isMixed(runs.map(({ outcome }) => outcome));
  // With no better run to steer by, only the opening looks are kept.
  const stepsToTry = (run: Outline): number[] => (mixed ? suspectsIn(run, pathOf(run)) : [run.changes[0] ?? 0]);
  const searches = parents
    .filter(({ branchStep, choices }) => branchStep === undefined && !choices)
    .map((run) => ({ run, steps: stepsToTry(run) }))
    .sort((a, b) => a.steps.length - b.steps.length);
  for (const { run, steps } of searches) {
    const step = steps[Math.floor(steps.length / 2)] ?? -1;
    const moment = pathOf(run)[step];
    if (moment) return samplesAt(run, step, moment, new Set(runs.map(({ id }) => id)));
  }
  return null;
}
