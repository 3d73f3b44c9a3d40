import { desc, eq, isNotNull, sql } from "drizzle-orm";
import type { Db } from "../database.ts";
import { promotions, students } from "../schema/students.ts";

export type Student = typeof students.$inferSelect;
export type Decision = typeof promotions.$inferSelect;

export async function saveStudent(db: Db, student: typeof students.$inferInsert): Promise<void> {
  await db.insert(students).values(student).onConflictDoNothing();
}

export async function findStudent(db: Db, id: string): Promise<Student | null> {
  const [student] = await db.select().from(students).where(eq(students.id, id));
  return student ?? null;
}

export async function trainedTaskIds(db: Db, id: string): Promise<string[]> {
  const [student] = await db.select({ taskIds: students.taskIds }).from(students).where(eq(students.id, id));
  return student?.taskIds ?? [];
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
  await db.update(students).set({ promotedAt: sql`clock_timestamp()` }).where(eq(students.id, id));
}

/** Oldest first. */
export function listStudents(db: Db): Promise<Student[]> {
  return db.select().from(students).orderBy(students.createdAt, students.id);
}

/** Oldest first. */
export function listDecisions(db: Db, studentId?: string): Promise<Decision[]> {
  const where = studentId === undefined ? undefined : eq(promotions.studentId, studentId);
  return db.select().from(promotions).where(where).orderBy(promotions.id);
}

/** Records a decision and carries it out, both or neither. */
export function saveDecision(db: Db, decision: typeof promotions.$inferInsert): Promise<void> {
  const { kind, studentId } = decision;
  return db.transaction(async (tx): Promise<void> => {
    await tx.insert(promotions).values(decision);
    if (kind === "promoted") await promoteStudent(tx, studentId);
    if (kind === "rolled_back") await tx.update(students).set({ promotedAt: null }).where(eq(students.id, studentId));
  });
}
