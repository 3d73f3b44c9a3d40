import type { Db } from "@tasteloop/store";
import { listTrajectories } from "@tasteloop/store/imports";
import { loadTrajectories, type StoredTrajectory } from "@tasteloop/store/trajectories";

const BATCH = { runs: 500, steps: 1000 };

function lineOf({ id, task, steps, outcome, outcomeByUser, ...rest }: StoredTrajectory): string {
  const passed = outcome.status === "passed" ? true : outcome.status === "failed" ? false : null;
  const { name, domain, instruction } = task;
  return `${JSON.stringify({ id, task: name, taskId: task.id, domain, instruction, passed, outcome, ...rest, steps })}\n`;
}

async function linesOf(db: Db, ids: string[]): Promise<string> {
  const loaded = await loadTrajectories(db, ids);
  return loaded
    .sort((one, other) => (one.id < other.id ? -1 : 1))
    .map(lineOf)
    .join("");
}

/** JSONL, with many short trajectories or few long ones in memory at a time. */
export async function* exportTrajectories(db: Db): AsyncGenerator<string> {
  const ids: string[] = [];
  let steps = 0;
  for await (const { id, stepCount } of listTrajectories(db)) {
    steps += stepCount;
    if (ids.push(id) < BATCH.runs && steps < BATCH.steps) continue;
    yield await linesOf(db, ids.splice(0));
    steps = 0;
  }
  yield await linesOf(db, ids);
}
