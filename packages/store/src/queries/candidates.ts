import type { Candidate, Mined, Outcome } from "@tasteloop/core";
import { count, isNull } from "drizzle-orm";
import type { Db } from "../database.ts";
import { candidates } from "../schema/forks.ts";
import { trajectories } from "../schema/trajectories.ts";
import { saveForks } from "./forks.ts";

/** Stores candidates with their forks, all or none. */
export function saveMined(db: Db, results: readonly Mined[], round?: number): Promise<void> {
  return db.transaction(async (tx): Promise<void> => {
    if (results.length === 0) return;
    const rows = results.map(({ candidate: { id, taskId, method, trajectoryIds }, generator, fork, drop }) => ({
      ...{ id, taskId, method, trajectoryIds, generator, round },
      ...(fork ? { forkId: fork.id } : { dropReason: drop?.reason, dropDetail: drop?.detail }),
    }));
    await tx.insert(candidates).values(rows).onConflictDoNothing();
    const forks = results.flatMap(({ fork, drop }) => (fork ? [{ ...fork, drop }] : []));
    if (forks.length > 0) await saveForks(tx, forks, { round });
  });
}

/** Every candidate that has been read. */
export function loadCandidates(db: Db): Promise<Candidate[]> {
  const { id, taskId, method, trajectoryIds } = candidates;
  return db.select({ id, taskId, method, trajectoryIds }).from(candidates);
}

/** Every trajectory, without its steps. */
export function loadRunSummaries(
  db: Db,
): Promise<{ id: string; taskId: string; outcome: Outcome; stepCount: number }[]> {
  const { id, taskId, outcome, stepCount } = trajectories;
  return db.select({ id, taskId, outcome, stepCount }).from(trajectories).orderBy(id);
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
