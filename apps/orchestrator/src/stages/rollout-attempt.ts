import { type RunnableTask, runAttempt } from "@tasteloop/agent";
import type { Outcome } from "@tasteloop/core";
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
  const { round, signal } = job;
  const { agent: plain, open, inTurn, records } = await runnerFor(job);
  const agent = (advice && (await askingAgent(job, advice.studentId))) || plain;
  return inTurn(task, async () => {
    const [stored] = await records.loadOutcomes([id]);
    if (stored) return stored.outcome;
    const { trajectory } = await runAttempt({ id, task, agent, open, advice: advice?.text, signal });
    await records.saveRun({ ...trajectory, round, advisedBy: advice?.studentId });
    return trajectory.outcome;
  });
}
