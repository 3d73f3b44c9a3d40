import { desc, eq, isNotNull } from "drizzle-orm";
import type { Db } from "../database.ts";
import { students } from "../schema/students.ts";

export type Student = typeof students.$inferSelect;

export async function saveStudent(db: Db, student: typeof students.$inferInsert): Promise<void> {
  await db.insert(students).values(student).onConflictDoNothing();
}

export async function findStudent(db: Db, id: string): Promise<Student | null> {
  const [student] = await db.select().from(students).where(eq(students.id, id));
  return student ?? null;
}

export async function currentStudent(db: Db): Promise<Student | null> {
  const [student] = await db
    .select()
    .from(students)
    .where(isNotNull(students.promotedAt))
    .orderBy(desc(students.promotedAt))
    .limit(1);
  return student ?? null;
}

export async function promoteStudent(db: Db, id: string): Promise<void> {
  await db.update(students).set({ promotedAt: new Date() }).where(eq(students.id, id));
}
