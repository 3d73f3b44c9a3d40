import { eq } from "drizzle-orm";
import type { Db } from "../database.ts";
import { adapters, blobs } from "../schema/workers.ts";

/** Asks first, so that what is already stored is not sent again. */
export async function saveBlob(db: Db, digest: string, content: Uint8Array): Promise<void> {
  if ((await db.$count(blobs, eq(blobs.digest, digest))) > 0) return;
  await db.insert(blobs).values({ digest, content }).onConflictDoNothing();
}

export async function loadBlob(db: Db, digest: string): Promise<Uint8Array | null> {
  const [row] = await db.select().from(blobs).where(eq(blobs.digest, digest));
  return row?.content ?? null;
}

export async function saveAdapterListing(db: Db, studentId: string, listing: string): Promise<void> {
  await db
    .insert(adapters)
    .values({ studentId, listing })
    .onConflictDoUpdate({ target: adapters.studentId, set: { listing } });
}

export async function findAdapterListing(db: Db, studentId: string): Promise<string | null> {
  const [row] = await db.select().from(adapters).where(eq(adapters.studentId, studentId));
  return row?.listing ?? null;
}
