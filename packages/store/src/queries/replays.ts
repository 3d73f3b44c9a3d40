import type { Drop, Split, Verification } from "@tasteloop/core";
import { and, count, eq, inArray, isNull, ne } from "drizzle-orm";
import type { Db } from "../database.ts";
import { forks } from "../schema/forks.ts";
import { replays, verifications } from "../schema/replays.ts";
import { batches } from "./batches.ts";

export type StoredReplay = typeof replays.$inferSelect;
export type StoredVerification = typeof verifications.$inferSelect;
export type VerdictCounts = Record<Verification["verdict"], number>;

export async function saveReplays(db: Db, rows: readonly StoredReplay[]): Promise<void> {
  for (const batch of batches(rows)) await db.insert(replays).values(batch).onConflictDoNothing();
}

/** The replays of a fork by the agent with these settings, in the order of their pairs. */
export function loadReplays(db: Db, forkId: string, settings: string): Promise<StoredReplay[]> {
  const where = and(eq(replays.forkId, forkId), eq(replays.settings, settings));
  return db.select().from(replays).where(where).orderBy(replays.pair, replays.side);
}

/** Stores a fork's first verdict and, with a `drop`, takes the fork out of the benchmark in the same write. */
export function saveVerification(
  db: Db,
  row: Omit<typeof verifications.$inferInsert, "verdict">,
  drop: Drop | null,
): Promise<void> {
  return db.transaction(async (tx): Promise<void> => {
    const added = await tx
      .insert(verifications)
      .values({ ...row, verdict: row.result.verdict })
      .onConflictDoNothing()
      .returning({ forkId: verifications.forkId });
    if (!drop || added.length === 0) return;
    await tx
      .update(forks)
      .set({ status: "dropped", dropReason: drop.reason, dropDetail: drop.detail })
      .where(and(eq(forks.id, row.forkId), ne(forks.status, "dropped")));
  });
}

export async function loadVerification(db: Db, forkId: string): Promise<StoredVerification | null> {
  const [row] = await db.select().from(verifications).where(eq(verifications.forkId, forkId));
  return row ?? null;
}

/** Accepted, mined forks with no verdict. */
export function loadUnverified(db: Db): Promise<{ id: string; taskId: string; split: Split }[]> {
  return db
    .select({ id: forks.id, taskId: forks.taskId, split: forks.split })
    .from(forks)
    .leftJoin(verifications, eq(verifications.forkId, forks.id))
    .where(and(eq(forks.status, "accepted"), eq(forks.imported, false), isNull(verifications.forkId)))
    .orderBy(forks.id);
}

/** Makes unverifiable forks wait again. Replays that passed or failed are kept; a score may have lacked its direction. */
export function reopenUnverifiable(db: Db): Promise<void> {
  return db.transaction(async (tx): Promise<void> => {
    const unverifiable = eq(verifications.verdict, "unverifiable");
    const ids = tx.select({ id: verifications.forkId }).from(verifications).where(unverifiable);
    await tx.delete(replays).where(and(inArray(replays.forkId, ids), inArray(replays.status, ["unscored", "scored"])));
    await tx.delete(verifications).where(unverifiable);
  });
}

export async function countVerdicts(db: Db): Promise<VerdictCounts> {
  const { verdict } = verifications;
  const counts = { confirmed: 0, refuted: 0, inconclusive: 0, unverifiable: 0 };
  for (const row of await db.select({ verdict, count: count() }).from(verifications).groupBy(verdict)) {
    counts[row.verdict] = row.count;
  }
  return counts;
}
