import { desc, eq, inArray } from "drizzle-orm";
import type { Db } from "../database.ts";
import { forks } from "../schema/forks.ts";
import { releases } from "../schema/releases.ts";
import { tasks } from "../schema/tasks.ts";
import { batches } from "./batches.ts";
import { isTrainable } from "./forks.ts";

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

/** A fork without its text. */
export type Member = Pick<typeof forks.$inferSelect, "id" | "split" | "imported">;

const memberColumns = { id: forks.id, split: forks.split, imported: forks.imported };

/** In the order of their ids. */
export function acceptedMembers(db: Db): Promise<Member[]> {
  return db.select(memberColumns).from(forks).where(eq(forks.status, "accepted")).orderBy(forks.id);
}

/** Those of these forks that are stored, in the order given. */
export async function membersById(db: Db, ids: readonly string[]): Promise<Member[]> {
  const found = new Map<string, Member>();
  for (const batch of batches(ids)) {
    for (const member of await db.select(memberColumns).from(forks).where(inArray(forks.id, batch))) {
      found.set(member.id, member);
    }
  }
  return ids.flatMap((id) => found.get(id) ?? []);
}

export async function trainableIds(db: Db): Promise<Set<string>> {
  const rows = await db
    .select({ id: forks.id })
    .from(forks)
    .innerJoin(tasks, eq(tasks.id, forks.taskId))
    .where(isTrainable(db));
  return new Set(rows.map(({ id }) => id));
}
