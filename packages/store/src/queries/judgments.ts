import type { Drop, ForkStatus, Horizon, Provenance, Question, Side, Vote } from "@tasteloop/core";
import { and, eq, isNull, or } from "drizzle-orm";
import type { Db } from "../database.ts";
import { forks } from "../schema/forks.ts";

export interface WaitingFork {
  id: string;
  taskId: string;
  status: ForkStatus;
  votes: Vote[];
}

/** Mined forks with no verdict yet and, if `horizons`, accepted ones with no horizon. */
export function loadWaitingForks(db: Db, horizons: boolean): Promise<WaitingFork[]> {
  const { id, taskId, status, votes } = forks;
  const lacksHorizon = and(eq(status, "accepted"), eq(forks.imported, false), isNull(forks.horizon));
  return db
    .select({ id, taskId, status, votes })
    .from(forks)
    .where(or(eq(status, "proposed"), horizons ? lacksHorizon : undefined))
    .orderBy(id);
}

/** One write, so that a fork's votes and its status always agree. */
export async function saveJudgment(
  db: Db,
  id: string,
  { status, drop, votes }: { status: ForkStatus; drop: Drop | null; votes: Vote[] },
): Promise<void> {
  await db
    .update(forks)
    .set({ status, votes, dropReason: drop?.reason, dropDetail: drop?.detail })
    .where(eq(forks.id, id));
}

export async function saveHorizon(
  db: Db,
  id: string,
  { horizon, ...horizonBy }: Provenance & { horizon: Horizon; note: string },
): Promise<void> {
  await db.update(forks).set({ horizon, horizonBy }).where(eq(forks.id, id));
}

export interface Judged {
  status: ForkStatus;
  options: Question["options"];
  label: Side;
  votes: Vote[];
  horizon: Horizon | null;
}

/** What the reports on bias and agreement need of every mined fork. */
export function loadJudged(db: Db): Promise<Judged[]> {
  const { status, options, label, votes, horizon } = forks;
  return db.select({ status, options, label, votes, horizon }).from(forks).where(eq(forks.imported, false));
}
