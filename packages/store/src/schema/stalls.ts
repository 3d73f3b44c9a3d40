import { integer, pgTable, text } from "drizzle-orm/pg-core";

/** Candidates for which the generator gave no usable reply, and how often. They are still unread. */
export const stalls = pgTable("stalls", {
  candidateId: text("candidate_id").primaryKey(),
  tries: integer("tries").notNull().default(1),
});
