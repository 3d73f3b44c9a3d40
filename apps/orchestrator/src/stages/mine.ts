import type { Mined } from "@tasteloop/core";
import {
  type Bias,
  biasOf,
  dropDuplicates,
  estimateReading,
  likeliestFirst,
  mineReading,
  openTasks,
  type Planned,
  packReadings,
  planTask,
  type Reading,
  wordingOf,
} from "@tasteloop/miner";
import type { Model } from "@tasteloop/models";
import { loadCandidates, loadRunSummaries, saveMined } from "@tasteloop/store/candidates";
import { loadForks } from "@tasteloop/store/forks";
import { loadJudged } from "@tasteloop/store/judgments";
import { loadTrajectories } from "@tasteloop/store/trajectories";
import pLimit from "p-limit";
import { inParallel } from "../in-parallel.ts";
import { exclusively, type Job } from "../job.ts";
import { modelFor } from "../model-pool.ts";
import { type Estimate, estimateOf } from "./mine-estimate.ts";

export interface MineResult {
  /** Runs and pairs read by this command. */
  candidates: number;
  proposed: number;
  dropped: Record<string, number>;
  /** Candidates with no usable reply, by cause. They are asked again next time. */
  failed: Record<string, number>;
  /** Candidates still unread, failed ones included. */
  waiting: number;
  /** Kept out of pairs by code: runs that changed their grader, and pairs whose gap is within the noise. */
  screened: { tampered: number; withinNoise: number };
  /** Over all mined forks that have not been dropped. */
  bias: Bias;
}

interface Work {
  generator: Model;
  tokens: number;
  readings: Reading[];
  waiting: number;
  screened: MineResult["screened"];
}

/** Holds the steps of one task at a time, and loads none for a task with nothing new. */
async function findWork(job: Job, limit: number | undefined): Promise<Work> {
  const { db, config } = job;
  const generator = await modelFor(job, config.roles.generator, "generator");
  const policy = { wording: wordingOf(generator), pairsPerTask: config.mine.pairsPerTask };
  const tasks = openTasks(await loadRunSummaries(db), await loadCandidates(db), policy);
  const planned: Planned[][] = [];
  const screened = { tampered: 0, withinNoise: 0 };
  for (const { trajectoryIds, read } of tasks) {
    job.signal.throwIfAborted();
    const plan = planTask(await loadTrajectories(db, trajectoryIds), read, policy);
    planned.push(plan.candidates);
    screened.tampered += plan.tampered;
    screened.withinNoise += plan.withinNoise;
    job.report({ stage: "mine", message: "tasks searched for candidates", done: planned.length, total: tasks.length });
  }
  const candidates = likeliestFirst(planned.flat());
  const tokens = Math.min(generator.contextTokens, config.mine.readingTokens);
  // A small generator is shown only a glimpse of a run, so its context does not bound a reading.
  const readings = packReadings(candidates.slice(0, limit), generator.score ? config.mine.readingTokens : tokens);
  return { generator, tokens, readings, waiting: candidates.length, screened };
}

function runIdsOf(reading: Reading): string[] {
  return [...new Set(reading.flatMap(({ trajectoryIds }) => trajectoryIds))];
}

export function mine(job: Job, { limit }: { limit?: number } = {}): Promise<MineResult> {
  return exclusively(job, "mine", async (): Promise<MineResult> => {
    const { db, signal } = job;
    const { generator, tokens, readings, waiting, screened } = await findWork(job, limit);
    const total = readings.flat().length;
    const tally: Omit<MineResult, "waiting" | "screened" | "bias"> = {
      candidates: 0,
      proposed: 0,
      dropped: {},
      failed: {},
    };
    // One save at a time, so that two readings of a task cannot each miss the other's duplicate.
    const inTurn = pLimit(1);
    const save = async (results: Mined[]): Promise<void> => {
      const taskIds = results.flatMap(({ fork }) => fork?.task.id ?? []);
      const earlier = taskIds.length > 0 ? await loadForks(db, { taskIds }) : [];
      // A fork that code dropped never reached a judge, so a sounder wording of it is no duplicate.
      const standing = earlier.filter(({ status, votes }) => status !== "dropped" || votes.length > 0);
      const distinct = dropDuplicates(results, standing);
      await saveMined(db, distinct, job.round);
      tally.candidates += distinct.length;
      for (const { drop } of distinct) {
        if (drop) tally.dropped[drop.reason] = (tally.dropped[drop.reason] ?? 0) + 1;
        else tally.proposed++;
      }
    };
    await inParallel(readings, { width: 2 * (generator.concurrency ?? 16), signal }, async (reading) => {
      const runs = await loadTrajectories(db, runIdsOf(reading));
      const { results, problem } = await mineReading(generator, reading, runs, { tokens, signal });
      await inTurn(save, results);
      if (problem) tally.failed[problem] = (tally.failed[problem] ?? 0) + reading.length - results.length;
      job.report({ stage: "mine", message: `${tally.proposed} forks proposed`, done: tally.candidates, total });
    });
    const bias = biasOf((await loadJudged(db)).filter(({ status }) => status !== "dropped"));
    return { ...tally, waiting: waiting - tally.candidates, screened, bias };
  });
}

export async function estimateMining(
  job: Job,
  { limit }: { limit?: number },
): Promise<Estimate & { candidates: number }> {
  const { generator, tokens, readings } = await findWork(job, limit);
  const requests = [];
  for (const reading of readings) {
    job.signal.throwIfAborted();
    const runs = await loadTrajectories(job.db, runIdsOf(reading));
    requests.push({
      model: job.config.roles.generator,
      ...(await estimateReading(generator, reading, runs, { tokens })),
    });
  }
  return { candidates: readings.flat().length, ...estimateOf(job, requests) };
}
