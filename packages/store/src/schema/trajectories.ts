import type { Outcome, Step } from "@tasteloop/core";
import { boolean, index, integer, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { document, moment, prose } from "./columns.ts";
import { tasks } from "./tasks.ts";

export const trajectories = pgTable(
  "trajectories",
  {
    id: text("id").primaryKey(),
    taskId: text("task_id")
      .notNull()
      .references(() => tasks.id),
    source: text("source").notNull(),
    model: prose("model"),
    settings: prose("settings"),
    query: prose("query"),
    status: text("status").$type<Outcome["status"]>().notNull(),
    outcome: document("outcome").$type<Outcome>().notNull(),
    stepCount: integer("step_count").notNull(),
    /** A branch stores no step before `branchStep`: those are its parent's. It is no sample of a pass rate. */
    parentId: text("parent_id"),
    branchStep: integer("branch_step"),
    stop: text("stop"),
    path: prose("path"),
    /** What the harness of an imported run calls the attempt. */
    attempt: prose("attempt"),
    /** Whether the user set the outcome, which the log's own then never replaces. */
    outcomeByUser: boolean("outcome_by_user").notNull().default(false),
    round: integer("round"),
    advisedBy: text("advised_by"),
    createdAt: moment("created_at").notNull().defaultNow(),
  },
  (table) => [index("trajectories_task").on(table.taskId), index("trajectories_status").on(table.status)],
);

/** Steps lie in pages: a row for each would slow imports, and one row for all would slow opening a long run. */
export const stepPages = pgTable(
  "step_pages",
  {
    trajectoryId: text("trajectory_id")
      .notNull()
      .references(() => trajectories.id, { onDelete: "cascade" }),
    firstStep: integer("first_step").notNull(),
    steps: document("steps").$type<Step[]>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.trajectoryId, table.firstStep] })],
);
