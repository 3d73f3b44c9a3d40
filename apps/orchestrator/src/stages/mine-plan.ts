import type { Trajectory } from "@tasteloop/core";
import {
  likeliestFirst,
  type OpenTask,
  openTasks,
  type Planned,
  packReadings,
  planTask,
  type Reading,
  wordingOf,
} from "@tasteloop/miner";
import type { Model } from "@tasteloop/models";
import { loadCandidates, loadMinedStamps, loadRunSummaries, loadStalls } from "@tasteloop/store/candidates";
import { loadTrajectories } from "@tasteloop/store/trajectories";
import type { Job } from "../job.ts";
import { modelFor } from "../model-pool.ts";

export interface MiningPlan {
  generator: Model;
  /** The most input tokens in one request. */
  tokens: number;
  readings: Reading[];
  /** With all their unread candidates, those beyond the limit too. */
  tasks: (OpenTask & { unread: Planned[] })[];
  /** Kept out of pairs by code: runs that changed their grader, and pairs whose gap is within the noise. */
  screened: { tampered: number; withinNoise: number };
}

/** Holds the steps of one task at a time, and loads none for a task with nothing new. */
export async function planMining(job: Job, limit: number | undefined): Promise<MiningPlan> {
  const { db, config } = job;
  const generator = await modelFor(job, config.roles.generator, "generator");
  const policy = { wording: wordingOf(generator), pairsPerTask: config.mine.pairsPerTask };
  const [runs, read, finished] = await Promise.all([loadRunSummaries(db), loadCandidates(db), loadMinedStamps(db)]);
  const open = openTasks({ runs, read, finished }, policy);
  const tasks: MiningPlan["tasks"] = [];
  const screened = { tampered: 0, withinNoise: 0 };
  for (const task of open) {
    job.signal.throwIfAborted();
    const plan = planTask(await loadTrajectories(db, task.trajectoryIds), task.read, policy);
    tasks.push({ ...task, unread: plan.candidates });
    screened.tampered += plan.tampered;
    screened.withinNoise += plan.withinNoise;
    job.report({ stage: "mine", message: "tasks searched for candidates", done: tasks.length, total: open.length });
  }
  const stalls = await loadStalls(db);
  // A candidate whose request always fails must not use up every limit.
  const chosen = likeliestFirst(tasks.flatMap(({ unread }) => unread))
    .sort((one, other) => (stalls.get(one.id) ?? 0) - (stalls.get(other.id) ?? 0))
    .slice(0, limit);
  const tokens = Math.min(generator.contextTokens, config.mine.readingTokens);
  // A small generator is shown only a glimpse of a run, so its context does not bound a reading.
  const readings = packReadings(chosen, generator.score ? config.mine.readingTokens : tokens);
  return { generator, tokens, readings, tasks, screened };
}

export function loadRunsOf({ db }: Job, reading: Reading): Promise<Trajectory[]> {
  return loadTrajectories(db, [...new Set(reading.flatMap(({ trajectoryIds }) => trajectoryIds))]);
}
