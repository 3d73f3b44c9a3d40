import { loadTrajectories, type StoredTrajectory } from "@tasteloop/store/trajectories";
import type { Job } from "../job.ts";

const STEPS_AT_ONCE = 2000;

/** Whole runs, in no set order, with only a few in memory at a time however many or long they are. */
export async function* storedRuns(
  { db, signal }: Job,
  runs: readonly { id: string; stepCount: number }[],
): AsyncGenerator<StoredTrajectory> {
  let [ids, steps] = [[] as string[], 0];
  for (const run of runs) {
    ids.push(run.id);
    steps += run.stepCount;
    if (steps < STEPS_AT_ONCE && run !== runs.at(-1)) continue;
    signal.throwIfAborted();
    yield* await loadTrajectories(db, ids);
    [ids, steps] = [[], 0];
  }
}
