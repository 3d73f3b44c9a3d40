import { compareOutcomes, hashOf, isRanked, type Outcome, redact } from "@tasteloop/core";
import type { Turn } from "../agent.ts";
import { candidatesAfter } from "../loop/candidates.ts";
import { turnOf } from "../loop/conversation.ts";
import { changesIn, type Moment, pathsOf, type Run } from "./tree.ts";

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

export interface Evidence {
  /** One task's runs by one agent, branches included. */
  runs: readonly Run[];
  /** The task's candidate commands by stage, if it lists any. */
  listed: readonly string[][];
  /** Runs whose state could not be brought back. */
  unrestorable?: ReadonlySet<string>;
}

/** `mixed` outcomes hold a fork, and `open` ones are too few to tell. Null when branches would be wasted. */
export function prospectOf(outcomes: readonly Outcome[], settledAfter: number): "mixed" | "open" | null {
  const [first, ...rest] = outcomes.filter(isRanked);
  if (!first) return null;
  if (rest.some((outcome) => compareOutcomes(outcome, first))) return "mixed";
  return rest.length + 1 < settledAfter ? "open" : null;
}

function groupOf(parent: Run, step: number, branches: BranchGroup["branches"]): BranchGroup {
  return { id: hashOf("group", parent.id, branches), taskId: parent.task.id, parentId: parent.id, step, branches };
}

function beats(run: Run): (other: Run) => boolean {
  return (other) => compareOutcomes(other.outcome, run.outcome) === 1;
}

function commandAt(run: Run, step: number): string | null {
  const taken = run.steps[step];
  return (taken && turnOf(taken).commands[0]) ?? null;
}

function followsList(run: Run, listed: Evidence["listed"]): boolean {
  return run.steps.every((_, at) => candidatesAfter(listed, run.steps.slice(0, at)).includes(commandAt(run, at)));
}

/** The run's first decision with a listed command that no run has taken there. Taking one needs no model call. */
function untriedCommands(run: Run, path: readonly Moment[], listed: Evidence["listed"]): BranchGroup | null {
  for (const [step, { key, runs }] of path.entries()) {
    const open = candidatesAfter(listed, run.steps.slice(0, step));
    const mayGiveUp = open.includes(null);
    // After a failure, one way to recover is all that a detour needs.
    if (mayGiveUp && runs.some(({ outcome }) => outcome.status === "passed")) continue;
    const taken = new Set(runs.map((other) => commandAt(other, step)));
    const branches = open.flatMap((command) =>
      command === null || taken.has(redact(command))
        ? []
        : [{ id: hashOf("branch", key, command), force: { text: "", commands: [command] } }],
    );
    if (branches.length > 0) return groupOf(run, step, branches);
  }
  return null;
}

/** A branch that started later was bound to pass through a moment, and is no sample of it. */
function countSamples({ runs }: Moment, step: number): number {
  return runs.filter(({ branchStep = 0 }) => branchStep <= step).length;
}

/**
 * The changes that may have lost a run: after the last moment from which another run did better, and before the
 * first from which the samples did not. With none left, that last moment is the decision, and may have more options.
 */
function suspectsIn(run: Run, path: readonly Moment[]): number[] {
  const hopeful = path.findLastIndex(({ runs }) => runs.some(beats(run)));
  const decision = path[hopeful];
  if (!decision) return [];
  const lost = path.findIndex((moment, step) => step > hopeful && countSamples(moment, step) > SAMPLES);
  const changes = changesIn(run).filter((step) => step > hopeful && (lost < 0 || step < lost));
  if (changes.length > 0) return changes;
  return hopeful > 0 && countSamples(decision, hopeful) < SAMPLES_AT_DECISION ? [hopeful] : [];
}

function samplesAt(run: Run, step: number, { key }: Moment, made: ReadonlySet<string>): BranchGroup {
  const ids = Array.from({ length: made.size + SAMPLES }, (_, sample) => hashOf("branch", key, sample));
  const branches = ids.filter((id) => !made.has(id)).map((id) => ({ id }));
  return groupOf(run, step, branches.slice(0, SAMPLES));
}

/** Where a task's next branches should start. Null when its runs leave nothing to find out. */
export function nextGroup({ runs, listed, unrestorable }: Evidence): BranchGroup | null {
  const paths = pathsOf(runs);
  const pathOf = (run: Run): Moment[] => paths.get(run) ?? [];
  const parents = runs
    .filter(({ id, outcome }) => isRanked(outcome) && !unrestorable?.has(id))
    .sort((a, b) => (a.branchStep ?? -1) - (b.branchStep ?? -1) || a.id.localeCompare(b.id));
  const onList = parents.filter((run) => listed.length > 0 && followsList(run, listed));
  const [untried] = onList.flatMap((run) => untriedCommands(run, pathOf(run), listed) ?? []);
  if (untried) return untried;

  const isMixed = runs.some((run) => runs.some(beats(run)));
  // With no better run to steer by, only the opening looks are kept.
  const stepsToTry = (run: Run): number[] => (isMixed ? suspectsIn(run, pathOf(run)) : [changesIn(run)[0] ?? 0]);
  const searches = parents
    .filter((run) => run.branchStep === undefined && !onList.includes(run))
    .map((run) => ({ run, steps: stepsToTry(run) }))
    .sort((a, b) => a.steps.length - b.steps.length);
  for (const { run, steps } of searches) {
    const step = steps[Math.floor(steps.length / 2)] ?? -1;
    const moment = pathOf(run)[step];
    if (moment) return samplesAt(run, step, moment, new Set(runs.map(({ id }) => id)));
  }
  return null;
}
