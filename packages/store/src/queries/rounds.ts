import { desc, eq } from "drizzle-orm";
import type { Db } from "../database.ts";
import { rounds } from "../schema/rounds.ts";

export type { Accuracy, RoundScores } from "../schema/rounds.ts";
export type Round = typeof rounds.$inferSelect;

/** The number of the round that was left unfinished, or else of a new one. */
export async function openRound(db: Db): Promise<number> {
  const [last] = await db.select().from(rounds).orderBy(desc(rounds.number)).limit(1);
  if (last && !last.finishedAt) return last.number;
  const number = (last?.number ?? 0) + 1;
  await db.insert(rounds).values({ number });
  return number;
}

export async function updateRound(db: Db, number: number, change: Partial<Omit<Round, "number">>): Promise<void> {
  await db.update(rounds).set(change).where(eq(rounds.number, number));
}

export function listRounds(db: Db): Promise<Round[]> {
  return db.select().from(rounds).orderBy(rounds.number);
}
