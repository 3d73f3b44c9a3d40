import { and, desc, eq, getTableColumns, isNotNull, type SQL } from "drizzle-orm";
import type { Db } from "../database.ts";
import { roundFigures } from "../schema/dashboard.ts";
import { forks } from "../schema/forks.ts";
import { rounds } from "../schema/rounds.ts";
import type { Round } from "./rounds.ts";

type Figures = Omit<typeof roundFigures.$inferSelect, "round">;

export async function saveFigures(db: Db, round: number, set: Partial<Figures>): Promise<void> {
  await db
    .insert(roundFigures)
    .values({ round, ...set })
    .onConflictDoUpdate({ target: roundFigures.round, set });
}

export function listRoundFigures(db: Db): Promise<(Round & Omit<Figures, "fixedIds">)[]> {
  const { fixed, fresh, loss } = roundFigures;
  return db
    .select({ ...getTableColumns(rounds), fixed, fresh, loss })
    .from(rounds)
    .leftJoin(roundFigures, eq(roundFigures.round, rounds.number))
    .orderBy(rounds.number);
}

export async function loadFixedSet(db: Db): Promise<{ since: number; ids: string[] } | null> {
  const { round, fixedIds } = roundFigures;
  const [row] = await db.select().from(roundFigures).where(isNotNull(fixedIds)).orderBy(desc(round)).limit(1);
  return row?.fixedIds ? { since: row.round, ids: row.fixedIds } : null;
}

/** Some accepted forks of a round, or of the `test` split. Ids are hashes, so the first are a fair sample. */
export async function sampleAccepted(db: Db, of: { round: number } | "test", limit: number): Promise<string[]> {
  const which: SQL = of === "test" ? eq(forks.split, of) : eq(forks.round, of.round);
  const where = and(eq(forks.status, "accepted"), which);
  return (await db.select({ id: forks.id }).from(forks).where(where).orderBy(forks.id).limit(limit)).map(
    ({ id }) => id,
  );
}
