import type { Side } from "@tasteloop/core";
import { boolean, pgTable, primaryKey, smallint, text } from "drizzle-orm/pg-core";
import { document, moment, prose } from "./columns.ts";

export const answers = pgTable(
  "answers",
  {
    /** One model under one protocol. */
    key: text("key").notNull(),
    forkId: prose("fork_id").notNull(),
    order: smallint("order").$type<Side>().notNull(),
    answer: document("answer").notNull(),
  },
  (table) => [primaryKey({ columns: [table.key, table.forkId, table.order] })],
);

export const evalRuns = pgTable("eval_runs", {
  id: text("id").primaryKey(),
  model: prose("model").notNull(),
  /** Equal for runs over the same questions. */
  questionSet: text("question_set").notNull(),
  split: text("split").notNull(),
  complete: boolean("complete").notNull(),
  run: document("run").notNull(),
  savedAt: moment("saved_at").notNull().defaultNow(),
});

/** Names that users gave to runs. */
export const evalRunNames = pgTable("eval_run_names", {
  name: prose("name").primaryKey(),
  runId: text("run_id")
    .notNull()
    .references(() => evalRuns.id),
});
