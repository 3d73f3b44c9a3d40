import type { Evidence, ForkStatus, Horizon, Method, Provenance, Question, Side, Split, Vote } from "@tasteloop/core";
import { boolean, index, integer, pgTable, smallint, text } from "drizzle-orm/pg-core";
import { document, moment, prose } from "./columns.ts";
import { tasks } from "./tasks.ts";

export const forks = pgTable(
  "forks",
  {
    id: prose("id").primaryKey(),
    taskId: text("task_id")
      .notNull()
      .references(() => tasks.id),
    /** The task's split, except that an imported question is always `test`. */
    split: text("split").$type<Split>().notNull(),
    imported: boolean("imported").notNull(),
    method: text("method").$type<Method>().notNull(),
    source: prose("source").notNull(),
    query: prose("query").notNull(),
    prefix: prose("prefix").notNull(),
    prefixSteps: integer("prefix_steps").notNull(),
    options: document("options").$type<Question["options"]>().notNull(),
    label: smallint("label").$type<Side>().notNull(),
    evidence: document("evidence").$type<Evidence>(),
    generator: document("generator").$type<Provenance>(),
    status: text("status").$type<ForkStatus>().notNull(),
    dropReason: text("drop_reason"),
    dropDetail: prose("drop_detail"),
    votes: document("votes").$type<Vote[]>().notNull(),
    horizon: text("horizon").$type<Horizon>(),
    round: integer("round"),
    createdAt: moment("created_at").notNull().defaultNow(),
  },
  (table) => [
    index("forks_task").on(table.taskId),
    index("forks_funnel").on(table.status, table.dropReason, table.imported),
    index("forks_newest").on(table.status, table.createdAt, table.id),
  ],
);
