import type { Drop, Fork, ForkStatus, Horizon, Provenance, Split, Vote } from "@tasteloop/core";
import { and, count, eq, inArray, ne, notExists, type SQL } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import type { Db } from "../database.ts";
import { forks, type Published } from "../schema/forks.ts";
import { tasks } from "../schema/tasks.ts";
import { batches } from "./batches.ts";
import { saveTasks, taskColumns } from "./tasks.ts";

const FORKS_AT_ONCE = 50;

export interface StoredFork extends Fork {
  split: Split;
  imported: boolean;
  status: ForkStatus;
  drop: Drop | null;
  votes: Vote[];
  horizon: Horizon | null;
  horizonBy: (Provenance & { note: string }) | null;
  published: Published | null;
  round: number | null;
}

export interface ForkFilter {
  status?: ForkStatus;
  split?: Split;
  ids?: string[];
  taskIds?: string[];
  limit?: number;
}

/**
 * Stores the forks not yet seen and gives how many were new. A mined fork is proposed, or dropped when it comes with
 * a `drop`. An imported question is accepted, and `test` whatever its task's split.
 */
export function saveForks(
  db: Db,
  given: readonly (Fork & { drop?: Drop | null; published?: Published | null })[],
  { imported = false, round }: { imported?: boolean; round?: number } = {},
): Promise<number> {
  return db.transaction(async (tx): Promise<number> => {
    const splits = await saveTasks(
      tx,
      given.map(({ task }) => task),
      imported ? "test" : undefined,
    );
    const rows = given.map(({ task, question, drop, ...rest }): typeof forks.$inferInsert => ({
      ...rest,
      ...question,
      taskId: task.id,
      split: (!imported && splits.get(task.id)) || "test",
      imported,
      status: drop ? "dropped" : imported ? "accepted" : "proposed",
      dropReason: drop?.reason,
      dropDetail: drop?.detail,
      votes: [],
      round,
    }));
    let added = 0;
    for (const batch of batches(rows)) {
      added += (await tx.insert(forks).values(batch).onConflictDoNothing().returning({ id: forks.id })).length;
    }
    return added;
  });
}

async function selectForks(db: Db, where: SQL | undefined, limit?: number): Promise<StoredFork[]> {
  const query = db
    .select({ row: forks, task: taskColumns })
    .from(forks)
    .innerJoin(tasks, eq(tasks.id, forks.taskId))
    .where(where)
    .orderBy(forks.id);
  const rows = await (limit === undefined ? query : query.limit(limit));
  return rows.map(({ row: { taskId, query, prefix, options, dropReason, dropDetail, createdAt, ...rest }, task }) => ({
    ...rest,
    task,
    question: { query, prefix, options },
    drop: dropReason === null ? null : { reason: dropReason, detail: dropDetail ?? "" },
  }));
}

/** Whole forks, in the order of their ids. */
export function loadForks(db: Db, { status, split, ids, taskIds, limit }: ForkFilter): Promise<StoredFork[]> {
  const where = and(
    status && eq(forks.status, status),
    split && eq(forks.split, split),
    ids && inArray(forks.id, ids),
    taskIds && inArray(forks.taskId, taskIds),
  );
  return selectForks(db, where, limit);
}

/** These tasks' forks, with only a few in memory at a time. */
export async function* eachForkOf(db: Db, taskIds: readonly string[]): AsyncGenerator<StoredFork> {
  for (const some of batches(taskIds)) {
    const rows = await db.select({ id: forks.id }).from(forks).where(inArray(forks.taskId, some)).orderBy(forks.id);
    for (const batch of batches(rows, FORKS_AT_ONCE)) yield* await loadForks(db, { ids: batch.map(({ id }) => id) });
  }
}

/**
 * Over forks joined to tasks: accepted `train` forks, less those of any task that an imported benchmark asks about, or that has a held-out twin:
 * a task that came with one known task's name and another's text could join only one of their splits.
 */
export function isTrainable(db: Db): SQL | undefined {
  const [question, asked] = [alias(forks, "question"), alias(tasks, "asked")];
  const unasked = (key: "name" | "fingerprint"): SQL =>
    notExists(
      db
        .select({ id: question.id })
        .from(question)
        .innerJoin(asked, eq(asked.id, question.taskId))
        .where(and(eq(question.imported, true), eq(asked[key], tasks[key]))),
    );
  const twin = alias(tasks, "twin");
  const notHeldOut = notExists(
    db
      .select({ id: twin.id })
      .from(twin)
      .where(and(eq(twin.name, tasks.name), ne(twin.split, "train"))),
  );
  return and(
    eq(forks.status, "accepted"),
    eq(forks.split, "train"),
    unasked("name"),
    unasked("fingerprint"),
    notHeldOut,
  );
}

export async function countTrainingForks(db: Db): Promise<number> {
  const [row] = await db
    .select({ count: count() })
    .from(forks)
    .innerJoin(tasks, eq(tasks.id, forks.taskId))
    .where(isTrainable(db));
  return row?.count ?? 0;
}

export function loadTrainingForks(db: Db, limit?: number): Promise<StoredFork[]> {
  return selectForks(db, isTrainable(db), limit);
}
