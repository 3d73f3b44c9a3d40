import { eq, type SQL, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import type { Db } from "../database.ts";
import { holds, spend } from "../schema/spend.ts";

export type Charge = typeof spend.$inferSelect;
export const TALLIES = ["calls", "input", "cachedInput", "output", "reasoning", "usd", "unpricedTokens"] as const;
export type Tallies = Pick<Charge, (typeof TALLIES)[number]>;
export type Amount = Pick<Charge, "usd" | "unpricedTokens">;

export interface Balance {
  spent: Amount;
  /** The most that calls in flight could cost. */
  inFlight: Amount;
  /** The most that calls which never returned could have cost. */
  unanswered: Amount;
}

/** A process that has not renewed its hold for this long is taken to be dead. */
export const HOLD_SECONDS = 20;

function total(column: PgColumn | SQL): SQL<number> {
  return sql`coalesce(sum(${column}), 0)`.mapWith(Number);
}

function eachTally<T>(of: (column: PgColumn) => T): Record<keyof Tallies, T> {
  return Object.fromEntries(TALLIES.map((name) => [name, of(spend[name])])) as Record<keyof Tallies, T>;
}

/** Adds to the running totals. At most one charge for a role, model and round. */
export async function addCharges(db: Db, charges: readonly Charge[]): Promise<void> {
  if (charges.length === 0) return;
  const order = ({ role, model, round }: Charge): string => `${role} ${model} ${round}`;
  await db
    .insert(spend)
    .values(charges.toSorted((a, b) => (order(a) < order(b) ? -1 : 1)))
    .onConflictDoUpdate({
      target: [spend.role, spend.model, spend.round],
      set: eachTally((column) => sql`${column} + excluded.${sql.identifier(column.name)}`),
    });
}

/** What counts against the budget, less what `except` holds. */
export async function loadBalance(db: Db, except = ""): Promise<Balance> {
  const parts = sql`(
    select 'spent' as part, usd, unpriced_tokens from ${spend}
    union all
    select case when renewed_at > now() - make_interval(secs => ${HOLD_SECONDS}) then 'inFlight' else 'unanswered' end,
      usd, unpriced_tokens
    from ${holds} where holder <> ${except}) parts`;
  const rows = await db
    .select({ part: sql<keyof Balance>`part`, usd: total(sql`usd`), unpricedTokens: total(sql`unpriced_tokens`) })
    .from(parts)
    .groupBy(sql`part`);
  const none = { usd: 0, unpricedTokens: 0 };
  const found = Object.fromEntries(rows.map(({ part, ...amount }) => [part, amount]));
  return { spent: none, inFlight: none, unanswered: none, ...found };
}

export interface Reckoning {
  holder: string;
  charges: readonly Charge[];
  /** What calls given up since the last reckoning could have cost. */
  unanswered: Amount;
}

/** Records finished calls and sets the holder's hold to what `decide` says, as one step among all processes. */
export function reckon(
  db: Db,
  { holder, charges, unanswered }: Reckoning,
  decide: (balance: Balance) => Amount,
): Promise<void> {
  const isSome = ({ usd, unpricedTokens }: Amount): boolean => usd > 0 || unpricedTokens > 0;
  return db.transaction(async (tx): Promise<void> => {
    await tx.execute(sql`select pg_advisory_xact_lock(hashtext('tasteloop budget'))`);
    await addCharges(tx, charges);
    if (isSome(unanswered)) await tx.insert(holds).values({ holder: sql`gen_random_uuid()`, ...unanswered });
    const held = { ...decide(await loadBalance(tx, holder)), renewedAt: sql`now()` };
    if (!isSome(held)) await tx.delete(holds).where(eq(holds.holder, holder));
    else
      await tx
        .insert(holds)
        .values({ holder, ...held })
        .onConflictDoUpdate({ target: holds.holder, set: held });
  });
}

export function spendByRole(db: Db): Promise<(Tallies & Pick<Charge, "role" | "model">)[]> {
  const group = { role: spend.role, model: spend.model };
  return db
    .select({ ...group, ...eachTally(total) })
    .from(spend)
    .groupBy(spend.role, spend.model)
    .orderBy(spend.role, spend.model);
}

/** Round 0 is what was spent outside the loop. */
export function spendByRound(db: Db): Promise<Charge[]> {
  return db.select().from(spend).orderBy(spend.round, spend.role, spend.model);
}
