import type { Evidence, Horizon, Vote } from "@tasteloop/core";
import {
  type Agreement,
  agreementOf,
  asHeardBy,
  callsFor,
  horizonSeatOf,
  judgeFork,
  judgeHorizon,
  overruledBy,
  type Sitting,
  seatsOf,
} from "@tasteloop/judge";
import { type Bias, biasOf } from "@tasteloop/miner";
import { loadForks, type StoredFork } from "@tasteloop/store/forks";
import { loadJudged, loadWaitingForks, saveHorizon, saveJudgment } from "@tasteloop/store/judgments";
import { inParallel } from "../in-parallel.ts";
import { exclusively, type Job } from "../job.ts";
import { modelFor } from "../model-pool.ts";
import { type Estimate, estimateOf } from "./mine-estimate.ts";

export interface JudgeResult {
  /** Forks put to the panel by this command. */
  judged: number;
  accepted: number;
  dropped: Record<string, number>;
  /** Forks whose verdict hangs on a missing vote, by cause. They are asked again next time. */
  failed: Record<string, number>;
  /** Forks still without a verdict, failed ones included. */
  waiting: number;
  /** These three describe the whole benchmark, not only this command's part. */
  horizons: Partial<Record<Horizon, number>>;
  agreement: Agreement[];
  bias: Bias;
}

async function convene(job: Job): Promise<Sitting> {
  const { roles, judge: settings } = job.config;
  const seats = seatsOf(await Promise.all(roles.judges.map((name) => modelFor(job, name, "judge"))));
  return { seats, horizon: settings.horizon && horizonSeatOf(seats) !== undefined, signal: job.signal };
}

/**
 * A limit takes new forks before those that have stalled, and one of every task before a second.
 * Those taken go task by task, which keeps a task's text in the providers' caches.
 */
async function docket(job: Job, { horizon, seats }: Sitting, limit: number | undefined): Promise<string[]> {
  const turns = new Map<string, number>();
  const ranked = (await loadWaitingForks(job.db, { horizons: horizon, overrules: overruledBy(seats) })).map((fork) => {
    const turn = turns.get(fork.taskId) ?? 0;
    turns.set(fork.taskId, turn + 1);
    return { ...fork, turn, stalled: Number(fork.votes.length > 0) };
  });
  return ranked
    .sort((one, other) => one.stalled - other.stalled || one.turn - other.turn)
    .slice(0, limit)
    .sort((one, other) => one.taskId.localeCompare(other.taskId))
    .map(({ id }) => id);
}

async function loadCase(job: Job, { seats }: Sitting, id: string): Promise<StoredFork & { evidence: Evidence }> {
  const [fork] = await loadForks(job.db, { ids: [id] });
  if (!fork?.evidence) throw new Error(`Fork ${id} has no evidence to judge.`);
  return { ...asHeardBy(seats, fork), evidence: fork.evidence };
}

function count<Key extends string>(counts: Partial<Record<Key, number>>, key: Key): void {
  counts[key] = (counts[key] ?? 0) + 1;
}

export function judge(job: Job, { limit }: { limit?: number } = {}): Promise<JudgeResult> {
  return exclusively(job, "judge", async (): Promise<JudgeResult> => {
    const { db, signal } = job;
    const sitting = await convene(job);
    const ids = await docket(job, sitting, limit);
    const horizonSeat = sitting.horizon && horizonSeatOf(sitting.seats);
    const tally = { judged: 0, accepted: 0, dropped: {}, failed: {} };
    let done = 0;
    // Unreadable replies all differ, so a judge's first stands for the rest.
    const causes = new Map<string, string>();
    const causeOf = (votes: readonly Vote[]): string => {
      const { model = "", note } = votes.findLast(({ pick }) => pick === null) ?? {};
      causes.set(model, causes.get(model) ?? `No vote from ${model}. ${note}`);
      return causes.get(model) ?? "";
    };
    const width = 2 * Math.max(...sitting.seats.map((seat) => seat.judge.concurrency ?? 16));
    await inParallel(ids, { width, signal }, async (id) => {
      const fork = await loadCase(job, sitting, id);
      const judgment = fork.status === "proposed" ? await judgeFork(fork, fork.votes, sitting) : fork;
      if (fork.status === "proposed") {
        await saveJudgment(db, id, judgment);
        tally.judged++;
        if (judgment.status === "accepted") tally.accepted++;
        else if (judgment.drop) count(tally.dropped, judgment.drop.reason);
        else count(tally.failed, causeOf(judgment.votes));
      }
      const horizon = judgment.status === "accepted" && horizonSeat && (await judgeHorizon(fork, horizonSeat, signal));
      if (horizon) await saveHorizon(db, id, horizon);
      job.report({ stage: "judge", message: `${tally.accepted} forks accepted`, done: ++done, total: ids.length });
    });
    const all = await loadJudged(db);
    const accepted = all.filter(({ status }) => status === "accepted");
    const horizons: JudgeResult["horizons"] = {};
    for (const { horizon } of accepted) if (horizon) count(horizons, horizon);
    return {
      ...tally,
      waiting: all.filter(({ status }) => status === "proposed").length,
      horizons,
      agreement: agreementOf(all.map(({ votes }) => votes)),
      bias: biasOf(accepted),
    };
  });
}

export async function estimateJudging(job: Job, { limit }: { limit?: number }): Promise<Estimate & { forks: number }> {
  const sitting = await convene(job);
  const ids = await docket(job, sitting, limit);
  const requests = [];
  for (const id of ids) {
    job.signal.throwIfAborted();
    const calls = await callsFor(await loadCase(job, sitting, id), sitting);
    requests.push(...calls.map(({ judge: { name }, input, output }) => ({ model: name, calls: 1, input, output })));
  }
  return { forks: ids.length, ...estimateOf(job, requests) };
}
