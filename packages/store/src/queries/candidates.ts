import type { Candidate, Drop, Mined, Outcome } from "@tasteloop/core";
import { and, count, eq, inArray, isNotNull, isNull, ne, sql } from "drizzle-orm";
import type { Db } from "../database.ts";
import { candidates, forks, minedTasks } from "../schema/forks.ts";
import { stalls } from "../schema/stalls.ts";
import { trajectories } from "../schema/trajectories.ts";
import { batches } from "./batches.ts";
import { saveForks } from "./forks.ts";

/** Stores candidates with their forks, all or none. */
export async function saveMined(db: Db, results: readonly Mined[], round?: number): Promise<void> {
  if (results.length === 0) return;
  const rows = results.map(({ candidate: { id, taskId, method, trajectoryIds }, generator, fork, drop }) => ({
    ...{ id, taskId, method, trajectoryIds, generator, round },
    ...(fork ? { forkId: fork.id } : { dropReason: drop?.reason, dropDetail: drop?.detail }),
  }));
  const found = results.flatMap(({ fork, drop }) => (fork ? [{ ...fork, drop }] : []));
  await db.transaction(async (tx): Promise<void> => {
    for (const batch of batches(rows)) await tx.insert(candidates).values(batch).onConflictDoNothing();
    if (found.length > 0) await saveForks(tx, found, { round });
  });
}

/** Every candidate that has been read, or only the pairs that gave a fork. */
export function loadCandidates(db: Db, { pairsWithForks = false } = {}): Promise<Candidate[]> {
  const { id, taskId, method, trajectoryIds, forkId } = candidates;
  const where = pairsWithForks ? and(eq(method, "parallel"), isNotNull(forkId)) : undefined;
  return db.select({ id, taskId, method, trajectoryIds }).from(candidates).where(where);
}

export async function saveStalls(db: Db, candidateIds: readonly string[]): Promise<void> {
  await db
    .insert(stalls)
    .values(candidateIds.map((candidateId) => ({ candidateId })))
    .onConflictDoUpdate({ target: stalls.candidateId, set: { tries: sql`${stalls.tries} + 1` } });
}

/** How often each candidate has been sent without a usable reply. */
export async function loadStalls(db: Db): Promise<Map<string, number>> {
  return new Map((await db.select().from(stalls)).map(({ candidateId, tries }) => [candidateId, tries]));
}

/** Drops these candidates' forks, accepted or not. Gives how many there were. */
export async function retractForks(db: Db, candidateIds: readonly string[], { reason, detail }: Drop): Promise<number> {
  let retracted = 0;
  for (const batch of batches(candidateIds)) {
    const rows = await db
      .update(forks)
      .set({ status: "dropped", dropReason: reason, dropDetail: detail })
      .from(candidates)
      .where(and(eq(candidates.forkId, forks.id), inArray(candidates.id, batch), ne(forks.status, "dropped")))
      .returning({ id: forks.id });
    retracted += rows.length;
  }
  return retracted;
}

/** Proposes again the forks dropped for `reason`, except those of these candidates. Their votes still stand. */
export async function restoreForks(db: Db, reason: string, except: ReadonlySet<string>): Promise<void> {
  const dropped = await db
    .select({ id: forks.id, candidateId: candidates.id })
    .from(forks)
    .innerJoin(candidates, eq(candidates.forkId, forks.id))
    .where(eq(forks.dropReason, reason));
  for (const ids of batches(dropped.flatMap(({ id, candidateId }) => (except.has(candidateId) ? [] : id)))) {
    await db
      .update(forks)
      .set({ status: "proposed", dropReason: null, dropDetail: null })
      .where(inArray(forks.id, ids));
  }
}

/** Every trajectory, without its steps. */
export function loadRunSummaries(
  db: Db,
): Promise<{ id: string; taskId: string; outcome: Outcome; stepCount: number }[]> {
  const { id, taskId, outcome, stepCount } = trajectories;
  return db.select({ id, taskId, outcome, stepCount }).from(trajectories).orderBy(id);
}

export async function loadMinedStamps(db: Db): Promise<Set<string>> {
  return new Set((await db.select({ stamp: minedTasks.stamp }).from(minedTasks)).map(({ stamp }) => stamp));
}

export async function saveMinedStamps(db: Db, stamps: readonly { taskId: string; stamp: string }[]): Promise<void> {
  for (const batch of batches(stamps)) {
    await db
      .insert(minedTasks)
      .values(batch.map(({ taskId, stamp }) => ({ taskId, stamp })))
      .onConflictDoUpdate({ target: minedTasks.taskId, set: { stamp: sql`excluded.stamp` } });
  }
}

/** The top of the funnel: candidates that gave no fork, by reason. */
export async function countRejections(db: Db): Promise<Record<string, number>> {
  const rows = await db
    .select({ reason: candidates.dropReason, count: count() })
    .from(candidates)
    .where(isNull(candidates.forkId))
    .groupBy(candidates.dropReason);
  return Object.fromEntries(rows.map((row) => [row.reason, row.count]));
}
