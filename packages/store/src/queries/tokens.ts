import { eq } from "drizzle-orm";
import type { Db } from "../database.ts";
import { tokens } from "../schema/dashboard.ts";

type Token = typeof tokens.$inferSelect;

const { name, role, digest, createdAt } = tokens;

/** False when the name is taken. */
export async function saveToken(db: Db, token: Omit<Token, "createdAt">): Promise<boolean> {
  return (await db.insert(tokens).values(token).onConflictDoNothing().returning({ name })).length > 0;
}

export async function findToken(db: Db, given: string): Promise<Pick<Token, "name" | "role"> | null> {
  return (await db.select({ name, role }).from(tokens).where(eq(digest, given)))[0] ?? null;
}

export function listTokens(db: Db): Promise<Omit<Token, "digest">[]> {
  return db.select({ name, role, createdAt }).from(tokens).orderBy(name);
}

export async function deleteToken(db: Db, given: string): Promise<boolean> {
  return (await db.delete(tokens).where(eq(name, given)).returning({ name })).length > 0;
}
