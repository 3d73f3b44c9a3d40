import { integer, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { document, moment, prose } from "./columns.ts";

export const archiveMonths = pgTable(
  "archive_months",
  {
    handle: text("handle").notNull(),
    month: text("month").notNull(),
    count: integer("count").notNull(),
    posts: document("posts").notNull(),
  },
  (table) => [primaryKey({ columns: [table.handle, table.month] })],
);

/** Models' work on archives. It stays out of the shared reply cache, where nothing says whose words a reply holds. */
export const forecastWork = pgTable("forecast_work", {
  key: text("key").primaryKey(),
  /** Everyone whom the row derives from. Deleting any of them deletes it. */
  people: text("people").array().notNull(),
  result: document("result").notNull(),
});

export const forecastSets = pgTable("forecast_sets", {
  id: text("id").primaryKey(),
  person: text("person").notNull(),
  people: text("people").array().notNull(),
  cutoff: text("cutoff").notNull(),
  items: document("items").notNull(),
});

export const forecastRuns = pgTable("forecast_runs", {
  id: text("id").primaryKey(),
  setId: text("set_id")
    .notNull()
    .references(() => forecastSets.id, { onDelete: "cascade" }),
  modelKey: text("model_key").notNull(),
  report: document("report").notNull(),
  finishedAt: moment("finished_at").notNull(),
});

export const forecastGuesses = pgTable(
  "forecast_guesses",
  {
    setId: text("set_id")
      .notNull()
      .references(() => forecastSets.id, { onDelete: "cascade" }),
    labeller: prose("labeller").notNull(),
    /** The item's place in its set. */
    item: integer("item").notNull(),
    probabilities: document("probabilities").notNull(),
  },
  (table) => [primaryKey({ columns: [table.setId, table.labeller, table.item] })],
);
