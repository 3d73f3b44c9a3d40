import type { Drop, ForkStatus, Horizon, Provenance, Question, Side, Vote } from "@tasteloop/core";
import { and, eq, inArray, isNull, or, sql } from "drizzle-orm";
import type { Db } from "../database.ts";
import { forks } from "../schema/forks.ts";

export interface WaitingFork {
  id: string;
  taskId: string;
  status: ForkStatus;
  votes: Vote[];
}

export interface Wanted {
  /** Also the accepted forks that have no horizon. */
  horizons: boolean;
  /** Also the forks whose verdict had a vote under a prompt whose version starts with this. */
  overrules?: string | undefined;
}

/** Mined forks with no verdict yet. */
export function loadWaitingForks(db: Db, { horizons, overrules }: Wanted): Promise<WaitingFork[]> {
  const { id, taskId, status, votes } = forks;
  const byPanel = or(eq(status, "accepted"), inArray(forks.dropReason, ["trivial", "undecidable"]));
  const overruled = and(byPanel, sql`strpos(${votes}, ${`"promptVersion":"${overrules}`}) > 0`);
  const lacksHorizon = and(eq(status, "accepted"), eq(forks.imported, false), isNull(forks.horizon));
  return db
    .select({ id, taskId, status, votes })
    .from(forks)
    .where(or(eq(status, "proposed"), horizons ? lacksHorizon : undefined, overrules ? overruled : undefined))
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
    .set({ status, votes, dropReason: drop?.reason ?? null, dropDetail: drop?.detail ?? null })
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
