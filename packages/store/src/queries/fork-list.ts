import type { ForkStatus, Method, Question, Split } from "@tasteloop/core";
import { desc, eq } from "drizzle-orm";
import type { Db } from "../database.ts";
import { forks } from "../schema/forks.ts";
import { tasks } from "../schema/tasks.ts";

export interface ForkLine {
  id: string;
  task: string;
  method: Method;
  split: Split;
  options: Question["options"];
  dropReason: string | null;
}

/** A page of forks, newest first, without their long texts. */
export function listForks(db: Db, page: { status: ForkStatus; offset: number; limit: number }): Promise<ForkLine[]> {
  const { id, method, split, options, dropReason } = forks;
  return db
    .select({ id, task: tasks.name, method, split, options, dropReason })
    .from(forks)
    .innerJoin(tasks, eq(tasks.id, forks.taskId))
    .where(eq(forks.status, page.status))
    .orderBy(desc(forks.createdAt), desc(forks.id))
    .offset(page.offset)
    .limit(page.limit);
}
