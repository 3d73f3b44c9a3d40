import { eq, gt, lt, or, sql } from "drizzle-orm";
import type { Db } from "../database.ts";
import { workers } from "../schema/workers.ts";

export type LiveWorker = typeof workers.$inferSelect;
export type WorkerState = Omit<LiveWorker, "startedAt" | "seenAt" | "expiresAt">;

/** Says that the worker is alive, and may be taken to be for `seconds` more by the database's clock. */
export async function announceWorker(db: Db, worker: WorkerState, seconds: number): Promise<void> {
  const row = { ...worker, seenAt: sql`now()`, expiresAt: sql`now() + make_interval(secs => ${seconds})` };
  await db.insert(workers).values(row).onConflictDoUpdate({ target: workers.id, set: row });
}

/** Removes this worker's row, and those that killed workers have left. */
export async function retireWorker(db: Db, id: string): Promise<void> {
  await db.delete(workers).where(or(eq(workers.id, id), lt(workers.expiresAt, sql`now()`)));
}

export function liveWorkers(db: Db): Promise<LiveWorker[]> {
  return db.select().from(workers).where(gt(workers.expiresAt, sql`now()`)).orderBy(workers.startedAt);
}
