import { bigint, doublePrecision, integer, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { document, moment, prose } from "./columns.ts";

function tally(name: string): ReturnType<ReturnType<typeof bigint<string, "number">>["notNull"]> {
  return bigint(name, { mode: "number" }).notNull();
}

export const replies = pgTable("replies", {
  key: text("key").primaryKey(),
  result: document("result").notNull(),
});

export const spend = pgTable(
  "spend",
  {
    role: prose("role").notNull(),
    model: prose("model").notNull(),
    /** 0 outside the loop. */
    round: integer("round").notNull(),
    calls: tally("calls"),
    input: tally("input"),
    cachedInput: tally("cached_input"),
    output: tally("output"),
    reasoning: tally("reasoning"),
    usd: doublePrecision("usd").notNull(),
    /** The tokens that `usd` leaves out, because their price is unknown. */
    unpricedTokens: tally("unpriced_tokens"),
  },
  (table) => [primaryKey({ columns: [table.role, table.model, table.round] })],
);

/** The most that calls without an answer could cost. A killed process leaves its row, which goes on counting. */
export const holds = pgTable("holds", {
  holder: text("holder").primaryKey(),
  usd: doublePrecision("usd").notNull(),
  unpricedTokens: tally("unpriced_tokens"),
  /** Renewed while the calls are in flight. Null for calls that were given up. */
  renewedAt: moment("renewed_at"),
});
