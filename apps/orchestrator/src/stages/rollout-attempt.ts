import { type RunnableTask, runAttempt } from "@tasteloop/agent";
import type { Outcome } from "@tasteloop/core";
import { findOutcome } from "@tasteloop/store/attempts";
import { saveTrajectories } from "@tasteloop/store/trajectories";
import type { Job } from "../job.ts";
import { askingAgent } from "./advise-agent.ts";
import type { Advice } from "./rollout.ts";
import { runnerFor } from "./rollout-runner.ts";

/** Makes one attempt and saves it, unless it is stored. Throws a `SandboxError` when the task cannot start. */
export async function makeAttempt(
  job: Job,
  task: RunnableTask,
  { id, advice }: { id: string; advice?: Advice | null },
): Promise<Outcome> {
  const { db, round, signal } = job;
  const { agent: plain, open, inTurn } = await runnerFor(job);
  const agent = (advice && (await askingAgent(job, advice.studentId))) || plain;
  return inTurn(task, async () => {
    const stored = await findOutcome(db, id);
    if (stored) return stored;
    const { trajectory } = await runAttempt({ id, task, agent, open, advice: advice?.text, signal });
    await saveTrajectories(db, [{ ...trajectory, round, advisedBy: advice?.studentId }]);
    return trajectory.outcome;
  });
}
