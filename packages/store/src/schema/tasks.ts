import type { Split } from "@tasteloop/core";
import { index, pgTable, text } from "drizzle-orm/pg-core";
import { moment, prose } from "./columns.ts";

export const tasks = pgTable(
  "tasks",
  {
    id: text("id").primaryKey(),
    name: prose("name").notNull(),
    domain: prose("domain").notNull(),
    instruction: prose("instruction").notNull(),
    fingerprint: text("fingerprint").notNull(),
    split: text("split").$type<Split>().notNull(),
    createdAt: moment("created_at").notNull().defaultNow(),
  },
  (table) => [index("tasks_fingerprint").on(table.fingerprint), index("tasks_name").using("hash", table.name)],
);
