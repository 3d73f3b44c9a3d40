import { integer, pgTable, text } from "drizzle-orm/pg-core";
import { document, moment, prose } from "./columns.ts";

export const students = pgTable("students", {
  id: text("id").primaryKey(),
  /** The base model's name on the hub, or its folder. */
  base: prose("base").notNull(),
  /** The PEFT folder, relative to the state folder. */
  adapter: prose("adapter").notNull(),
  forkIds: document("fork_ids").$type<string[]>().notNull(),
  taskIds: document("task_ids").$type<string[]>().notNull(),
  round: integer("round"),
  /** The student promoted last is the current one. */
  promotedAt: moment("promoted_at"),
  createdAt: moment("created_at").notNull().defaultNow(),
});
