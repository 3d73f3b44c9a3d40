import type { RunnableTask } from "@tasteloop/agent";
import { type BranchGroup, nextGroup, prospectOf } from "@tasteloop/agent/branching";
import { loadBranchable, loadGroups, type StoredGroup, saveGroups } from "@tasteloop/store/branches";
import { loadTrajectories } from "@tasteloop/store/trajectories";
import type { Job } from "../job.ts";
import { runnerFor } from "./rollout-runner.ts";

/** A task may take this many times its share of the branches, and no more: further pairs mostly repeat a fork. */
const MOST_SHARES = 4;

export interface Allowance {
  /** Branches a task, on average. In a round, that round's; else all that the project has. */
  each: number;
  /** The tasks that the average is taken over. */
  tasks: number;
}

/** How a round divides a task's attempts. Every task gets the same independent ones, which keeps pass rates unweighted. */
export function attemptsInRound({ config: { rollout, branch } }: Job): { independent: number; branches: number } {
  const branches = rollout.external ? 0 : Math.floor(rollout.attempts * branch.share);
  return { independent: rollout.attempts - branches, branches };
}

function byTask<Row extends { taskId: string }>(rows: readonly Row[]): (taskId: string) => Row[] {
  const groups = new Map<string, Row[]>();
  for (const row of rows) groups.get(row.taskId)?.push(row) ?? groups.set(row.taskId, [row]);
  return (taskId) => groups.get(taskId) ?? [];
}

/**
 * The groups to run next: those left unfinished, else one more for each task that is worth it, mixed tasks first,
 * while the allowance lasts. Each wave is chosen from the outcomes of the last.
 */
export async function nextWave(job: Job, tasks: readonly RunnableTask[], allowance: Allowance): Promise<BranchGroup[]> {
  const { db, round, config } = job;
  const { settings } = (await runnerFor(job)).agent;
  const stored = await loadGroups(db, settings);
  const groupsOf = byTask(stored);
  const unfinished = tasks.flatMap(({ task }) => groupsOf(task.id)).filter(({ state }) => state === "planned");
  if (unfinished.length > 0) return unfinished;

  const spentOn = (groups: readonly StoredGroup[]): number =>
    groups
      .filter((group) => group.state !== "unrestorable" && (round === undefined || group.round === round))
      .reduce((sum, { branches }) => sum + branches.length, 0);
  const runsOf = byTask(await loadBranchable(db, settings));
  const prospects = tasks
    .map(({ task: { id }, manifest }) => {
      const outcomes = runsOf(id).map(({ outcome }) => outcome);
      return { id, manifest, spent: spentOn(groupsOf(id)), prospect: prospectOf(outcomes, config.branch.settledAfter) };
    })
    .filter(({ prospect }) => prospect !== null)
    .sort((a, b) => Number(b.prospect === "mixed") - Number(a.prospect === "mixed") || a.spent - b.spent);

  let left = allowance.each * allowance.tasks - spentOn(stored);
  const wave: BranchGroup[] = [];
  for (const { id, manifest, spent } of prospects) {
    job.signal.throwIfAborted();
    const room = Math.min(left, MOST_SHARES * allowance.each - spent);
    if (room <= 0) continue;
    const group = nextGroup({
      runs: await loadTrajectories(
        db,
        runsOf(id).map((run) => run.id),
      ),
      listed: config.branch.tryListed ? manifest.metadata.tasteloop.candidates : [],
      unrestorable: new Set(groupsOf(id).flatMap(({ state, parentId }) => (state === "unrestorable" ? parentId : []))),
    });
    if (!group) continue;
    const branches = group.branches.slice(0, room);
    wave.push({ ...group, branches });
    left -= branches.length;
  }
  await saveGroups(
    db,
    wave.map((group) => ({ ...group, round })),
  );
  return wave;
}
