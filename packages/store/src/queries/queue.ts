import { and, count, inArray, ne, sql } from "drizzle-orm";
import { jsonb, pgSchema, text } from "drizzle-orm/pg-core";
import type { Db } from "../database.ts";

/** BullMQ's own table, which it migrates. Its API reads one job at a time, and cannot take back an active one. */
const jobs = pgSchema("bullmq").table("job", {
  queue: text("queue").notNull(),
  id: text("id").notNull(),
  state: text("state").notNull(),
  progress: jsonb("progress"),
  returned: jsonb("return_value"),
  failedReason: text("failed_reason"),
});

export type QueuedJob = typeof jobs.$inferSelect;

export function loadJobs(db: Db, ids: string[]): Promise<QueuedJob[]> {
  return db.select().from(jobs).where(inArray(jobs.id, ids));
}

/** A worker whose job is deleted finds out when it next renews its lock. */
export async function deleteJobs(db: Db, ids: string[], { evenActive = false } = {}): Promise<void> {
  if (ids.length === 0) return;
  await db.delete(jobs).where(and(inArray(jobs.id, ids), evenActive ? undefined : ne(jobs.state, "active")));
}

export async function countJobs(db: Db): Promise<{ queue: string; state: string; count: number }[]> {
  const [made] = await db.select({ name: sql<string | null>`name` }).from(sql`to_regclass('bullmq.job') as name`);
  if (!made?.name) return [];
  const group = { queue: jobs.queue, state: jobs.state };
  return db
    .select({ ...group, count: count() })
    .from(jobs)
    .groupBy(jobs.queue, jobs.state);
}
