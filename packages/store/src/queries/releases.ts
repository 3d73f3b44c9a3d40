import { desc } from "drizzle-orm";
import type { Db } from "../database.ts";
import { releases } from "../schema/releases.ts";

export type StoredRelease = Omit<typeof releases.$inferSelect, "createdAt">;

/** False when the name is taken: a release never changes. */
export async function saveRelease(db: Db, release: StoredRelease): Promise<boolean> {
  const added = await db.insert(releases).values(release).onConflictDoNothing().returning({ name: releases.name });
  return added.length > 0;
}

/** Newest first. */
export function listReleases(db: Db): Promise<StoredRelease[]> {
  return db.select().from(releases).orderBy(desc(releases.createdAt));
}
