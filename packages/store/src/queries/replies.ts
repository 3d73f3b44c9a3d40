import { sql } from "drizzle-orm";
import type { Db } from "../database.ts";
import { replies } from "../schema/spend.ts";

// Both statements take their rows as one JSON parameter: building a parameter for each value costs more than the query.

export async function loadReplies(db: Db, keys: readonly string[]): Promise<Map<string, unknown>> {
  const wanted = sql`array(select json_array_elements_text(${JSON.stringify(keys)}::text::json))`;
  const rows = await db.select().from(replies).where(sql`${replies.key} = any(${wanted})`);
  return new Map(rows.map(({ key, result }) => [key, result]));
}

export async function saveReplies(db: Db, results: ReadonlyMap<string, unknown>): Promise<void> {
  const rows = JSON.stringify(Object.fromEntries([...results].map(([key, result]) => [key, JSON.stringify(result)])));
  // In the order of their keys, so that two processes cannot deadlock.
  await db.execute(sql`
    insert into ${replies} (key, result) select key, value from json_each_text(${rows}::text::json) order by key
    on conflict (key) do update set result = excluded.result`);
}
