import type { Drop, Mined } from "@tasteloop/core";
import { type Bias, biasOf, dropDuplicates, estimateReading, mineReading, overturnedPairs } from "@tasteloop/miner";
import {
  loadCandidates,
  loadRunSummaries,
  restoreForks,
  retractForks,
  saveMined,
  saveMinedStamps,
  saveStalls,
} from "@tasteloop/store/candidates";
import { loadForks } from "@tasteloop/store/forks";
import { loadJudged } from "@tasteloop/store/judgments";
import pLimit from "p-limit";
import { inParallel } from "../in-parallel.ts";
import { exclusively, type Job } from "../job.ts";
import { type Estimate, estimateOf, type PlannedCalls } from "./mine-estimate.ts";
import { loadRunsOf, type MiningPlan, planMining } from "./mine-plan.ts";

const OVERTURNED: Drop = {
  reason: "outcome_changed",
  detail: "An outcome was corrected, and the better run is better no more.",
};

export interface MineResult {
  /** Runs and pairs read by this command. */
  candidates: number;
  proposed: number;
  dropped: Record<string, number>;
  /** Candidates with no usable reply, by cause. They are asked again next time. */
  failed: Record<string, number>;
  /** Candidates still unread, failed ones included. */
  waiting: number;
  screened: MiningPlan["screened"];
  /** Over all mined forks that have not been dropped. */
  bias: Bias;
}

/** Drops the forks whose label rested on an outcome that has since been corrected. Gives how many. */
export async function retractOverturned({ db }: Job): Promise<number> {
  const ids = overturnedPairs(await loadRunSummaries(db), await loadCandidates(db)).map(({ id }) => id);
  // A correction may itself have been a mistake, as with a wrong direction.
  await restoreForks(db, OVERTURNED.reason, new Set(ids));
  return retractForks(db, ids, OVERTURNED);
}

async function saveDistinct({ db, round }: Job, results: Mined[]): Promise<Mined[]> {
  const taskIds = results.flatMap(({ fork }) => fork?.task.id ?? []);
  const earlier = taskIds.length > 0 ? await loadForks(db, { taskIds }) : [];
  // What the judges dropped stays dropped in other words too. What code dropped may come again in sounder ones.
  const standing = earlier.filter(
    ({ drop, votes }) => !drop || (votes.length > 0 && drop.reason !== OVERTURNED.reason),
  );
  const distinct = dropDuplicates(results, standing);
  await saveMined(db, distinct, round);
  return distinct;
}

export function mine(job: Job, { limit }: { limit?: number } = {}): Promise<MineResult> {
  return exclusively(job, "mine", async (): Promise<MineResult> => {
    const { db, signal } = job;
    const retracted = await retractOverturned(job);
    const { generator, tokens, readings, tasks, screened } = await planMining(job, limit);
    const total = readings.flat().length;
    const read = new Set<string>();
    const dropped: MineResult["dropped"] = retracted > 0 ? { [OVERTURNED.reason]: retracted } : {};
    const failed: MineResult["failed"] = {};
    let proposed = 0;
    // One save at a time, so that two readings of a task cannot each miss the other's duplicate.
    const inTurn = pLimit(1);
    await inParallel(readings, { width: 2 * (generator.concurrency ?? 16), signal }, async (reading) => {
      const { results, problem } = await mineReading(generator, reading, await loadRunsOf(job, reading), {
        tokens,
        signal,
      });
      for (const { candidate, drop } of await inTurn(saveDistinct, job, results)) {
        read.add(candidate.id);
        if (drop) dropped[drop.reason] = (dropped[drop.reason] ?? 0) + 1;
        else proposed++;
      }
      await saveStalls(
        db,
        reading.flatMap(({ id }) => (read.has(id) ? [] : id)),
      );
      if (problem) failed[problem] = (failed[problem] ?? 0) + reading.length - results.length;
      job.report({ stage: "mine", message: `candidates read, ${proposed} forks proposed`, done: read.size, total });
    });
    await saveMinedStamps(
      db,
      tasks.filter(({ unread }) => unread.every(({ id }) => read.has(id))),
    );
    const waiting = tasks.flatMap(({ unread }) => unread).length - read.size;
    const bias = biasOf((await loadJudged(db)).filter(({ status }) => status !== "dropped"));
    return { candidates: read.size, proposed, dropped, failed, waiting, screened, bias };
  });
}

export async function estimateMining(
  job: Job,
  { limit }: { limit?: number },
): Promise<Estimate & { candidates: number }> {
  const { generator, tokens, readings } = await planMining(job, limit);
  const planned: PlannedCalls[] = [];
  for (const reading of readings) {
    job.signal.throwIfAborted();
    const calls = await estimateReading(generator, reading, await loadRunsOf(job, reading), { tokens });
    planned.push({ model: generator.name, ...calls });
  }
  return { candidates: readings.flat().length, ...estimateOf(job, planned) };
}
