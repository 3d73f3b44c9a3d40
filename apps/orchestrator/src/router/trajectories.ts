import { Direction } from "@tasteloop/core";
import type { Db } from "@tasteloop/store";
import { listTrajectories } from "@tasteloop/store/imports";
import { loadTrajectories, type StoredTrajectory } from "@tasteloop/store/trajectories";
import { z } from "zod";
import { admin, router, streamJob, viewer } from "./trpc.ts";

const word = z.string().trim().min(1).optional();

const ImportInput = z.object({
  paths: z.array(z.string()),
  outcomes: z.array(z.string()).optional(),
  directions: z.array(z.object({ metric: word, direction: Direction })).optional(),
  metric: word,
  domain: word,
});

const EXPORT_BATCH = 50;

function lineOf({ id, task, steps, outcome, outcomeByUser, ...rest }: StoredTrajectory): string {
  const passed = outcome.status === "passed" ? true : outcome.status === "failed" ? false : null;
  const { name, domain, instruction } = task;
  return `${JSON.stringify({ id, task: name, taskId: task.id, domain, instruction, passed, outcome, ...rest, steps })}\n`;
}

/** JSONL, a few trajectories at a time. */
async function* exportTrajectories(db: Db): AsyncGenerator<string> {
  const ids: string[] = [];
  const flush = async (): Promise<string> => {
    const loaded = await loadTrajectories(db, ids.splice(0));
    return loaded
      .sort((a, b) => (a.id < b.id ? -1 : 1))
      .map(lineOf)
      .join("");
  };
  for await (const { id } of listTrajectories(db)) if (ids.push(id) === EXPORT_BATCH) yield await flush();
  yield await flush();
}

export const trajectoriesRouter = router({
  import: admin
    .input(ImportInput)
    .mutation((call) =>
      streamJob(call, async (job) => (await import("../stages/import.ts")).importPaths(job, call.input)),
    ),
  export: viewer.query(({ ctx }) => exportTrajectories(ctx.store.db)),
});
