import { and, eq, or, sql } from "drizzle-orm";
import type { Db } from "../database.ts";
import { archiveMonths } from "../schema/forecasts.ts";

/** What lies between two posts in a month's JSON. No text can hold it, as its quotes would be escaped. */
const BETWEEN = '},{"id":';

export async function hasPosts(db: Db, handle: string): Promise<boolean> {
  return (await db.$count(archiveMonths, eq(archiveMonths.handle, handle))) > 0;
}

/**
 * The posts whose JSON holds any of these runs of lower-case ASCII letters and digits, in any case.
 * Sifting them in the database takes a fraction of the time that sending and parsing a whole archive does.
 */
export async function siftPosts<Post extends { id: string }>(
  db: Db,
  handle: string,
  needles: readonly string[],
): Promise<Post[]> {
  const holds = needles.map((needle) => sql`strpos(lower(post collate "C"), ${needle}) > 0`);
  const rows = await db
    .select({ post: sql<string>`post` })
    .from(sql`${archiveMonths}, string_to_table(${archiveMonths.posts}, ${BETWEEN}) post`)
    .where(and(eq(archiveMonths.handle, handle), or(...holds)));
  return rows.map(({ post }) => JSON.parse(`{"id":${post.replace(/^\[\{"id":|\}\]$/g, "")}}`));
}
