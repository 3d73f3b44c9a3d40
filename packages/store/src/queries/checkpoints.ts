import { and, eq, sql } from "drizzle-orm";
import type { Db } from "../database.ts";
import { checkpoints } from "../schema/rounds.ts";
import { batches } from "./batches.ts";

type CheckpointRow = typeof checkpoints.$inferSelect;

export async function saveCheckpointRows(db: Db, rows: readonly CheckpointRow[]): Promise<void> {
  const target = [checkpoints.thread, checkpoints.namespace, checkpoints.checkpoint, checkpoints.entry];
  for (const batch of batches(rows)) {
    await db
      .insert(checkpoints)
      .values(batch)
      .onConflictDoUpdate({ target, set: { value: sql`excluded.value` } });
  }
}

/** Newest checkpoint first. Their ids sort by time as bytes, whatever the database's own collation. */
export function loadCheckpointRows(db: Db, thread: string, namespace: string): Promise<CheckpointRow[]> {
  return db
    .select()
    .from(checkpoints)
    .where(and(eq(checkpoints.thread, thread), eq(checkpoints.namespace, namespace)))
    .orderBy(sql`${checkpoints.checkpoint} collate "C" desc`, sql`${checkpoints.entry} collate "C"`);
}

export async function deleteCheckpoints(db: Db, thread: string): Promise<void> {
  await db.delete(checkpoints).where(eq(checkpoints.thread, thread));
}
