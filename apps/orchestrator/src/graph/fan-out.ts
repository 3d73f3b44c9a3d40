import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { attemptId, type RunnableTask } from "@tasteloop/agent";
import { finishedAttemptIds } from "@tasteloop/store/attempts";
import type { Job } from "../job.ts";
import { adviceFor } from "../stages/advise.ts";
import { branchTasks } from "../stages/branch.ts";
import { attemptsInRound } from "../stages/branch-plan.ts";
import { loadTasks, rolloutTasks } from "../stages/rollout.ts";

/** Tasks that one `Send` of the graph runs, until each has `attempts` finished attempts. */
export interface Batch {
  taskIds: string[];
  attempts: number;
}

/** LangGraph's fan-out turns quadratic, so a large suite shares a bounded number of `Send`s. */
const SENDS = 16;

const tasksOfRound = new WeakMap<Job, Promise<RunnableTask[]>>();

export function hasTaskFolder(job: Job): boolean {
  return existsSync(resolve(job.dir, job.config.tasks));
}

function tasksOf(job: Job): Promise<RunnableTask[]> {
  const tasks = tasksOfRound.get(job) ?? (hasTaskFolder(job) ? loadTasks(job) : Promise.resolve([]));
  tasksOfRound.set(job, tasks);
  return tasks;
}

/** Gives each task the round's independent attempts. The plan is checkpointed, so a resumed round adds none. */
export async function planBatches(job: Job): Promise<Batch[]> {
  const ids = (await tasksOf(job)).map(({ task }) => task.id);
  const finished = await finishedAttemptIds(job.db, ids);
  const size = Math.ceil(ids.length / SENDS);
  const batches: Batch[] = [];
  for (const id of ids) {
    let made = 0;
    while (finished.has(attemptId(id, made))) made++;
    const attempts = made + attemptsInRound(job).independent;
    const open = batches.find((batch) => batch.attempts === attempts && batch.taskIds.length < size);
    if (open) open.taskIds.push(id);
    else batches.push({ taskIds: [id], attempts });
  }
  return batches;
}

export async function rolloutBatch(job: Job, { taskIds, attempts }: Batch): Promise<void> {
  const wanted = new Set(taskIds);
  const tasks = (await tasksOf(job)).filter(({ task }) => wanted.has(task.id));
  await rolloutTasks(job, tasks, { attempts, adviceFor: (task) => adviceFor(job, task) });
}

/** Spends the rest of the round's attempts on branches. */
export async function branchRound(job: Job): Promise<void> {
  const [tasks, { branches }] = [await tasksOf(job), attemptsInRound(job)];
  if (tasks.length === 0 || branches === 0) return;
  const { skipped } = await branchTasks(job, tasks, branches);
  for (const { path, reason } of skipped) job.report({ stage: "branch", message: `skipped ${path}: ${reason}` });
}
