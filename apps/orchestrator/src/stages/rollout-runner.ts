import { type Agent, modelAgent, type OpenSandbox, type RunnableTask, sandboxOpener } from "@tasteloop/agent";
import { widthFor } from "@tasteloop/models";
import pLimit from "p-limit";
import type { Job } from "../job.ts";
import { modelFor } from "../model-pool.ts";
import { type Records, recordsIn } from "./rollout-records.ts";

/** What all of a job's attempts share. */
export interface Runner {
  agent: Agent;
  open: OpenSandbox;
  records: Records;
  /** The most attempts at once. */
  width: number;
  /** Runs `work` when there is room for another sandbox of this task's kind. */
  inTurn<T>(task: RunnableTask, work: () => Promise<T>): Promise<T>;
}

/** A round copies its job, but every copy has the same `defer`. */
const runners = new WeakMap<Job["defer"], Promise<Runner>>();

async function agentFor(job: Job): Promise<{ agent: Agent; width: number }> {
  const { rollout, roles } = job.config;
  if (rollout.external) {
    const { externalAgentFor } = await import("./rollout-external.ts");
    return { agent: externalAgentFor(job, rollout.external), width: rollout.containers.concurrency };
  }
  const model = await modelFor(job, roles.agent, "agent");
  return { agent: modelAgent(model, rollout), width: widthFor(model) };
}

async function createRunner(job: Job): Promise<Runner> {
  const { concurrency, containers } = job.config.rollout;
  const { agent, width: natural } = await agentFor(job);
  const width = concurrency ?? natural;
  const [anyKind, container] = [pLimit(width), pLimit(containers.concurrency)];
  return {
    agent,
    open: sandboxOpener(containers),
    records: recordsIn(job.db),
    width,
    inTurn: (task, work) => (task.sandbox === "container" ? container(() => anyKind(work)) : anyKind(work)),
  };
}

export function runnerFor(job: Job): Promise<Runner> {
  const runner = runners.get(job.defer) ?? createRunner(job);
  runners.set(job.defer, runner);
  return runner;
}
