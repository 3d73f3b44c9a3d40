import type { Outcome } from "@tasteloop/core";
import { and, eq, inArray } from "drizzle-orm";
import type { Db } from "../database.ts";
import { trajectories } from "../schema/trajectories.ts";
import { batches } from "./batches.ts";

/** The ids of the attempts that Tasteloop itself has finished on these tasks. */
export async function finishedAttemptIds(db: Db, taskIds: readonly string[]): Promise<Set<string>> {
  const ids = new Set<string>();
  for (const batch of batches(taskIds)) {
    const rows = await db
      .select({ id: trajectories.id })
      .from(trajectories)
      .where(and(eq(trajectories.source, "tasteloop"), inArray(trajectories.taskId, batch)));
    for (const { id } of rows) ids.add(id);
  }
  return ids;
}

export function loadOutcomes(db: Db, ids: string[]): Promise<{ id: string; outcome: Outcome }[]> {
  const { id, outcome } = trajectories;
  return db.select({ id, outcome }).from(trajectories).where(inArray(id, ids));
}
