import { ForkStatus, Horizon, LETTERS, Method, Split, UserError } from "@tasteloop/core";
import { listForks, MOST_MATCHES } from "@tasteloop/store/fork-list";
import { loadForks } from "@tasteloop/store/forks";
import { retireFork } from "@tasteloop/store/reviews";
import { z } from "zod";
import { toCsv } from "../pages/csv.ts";
import { found, reviewer, router, viewer } from "./trpc.ts";

const Filter = z.object({
  status: ForkStatus,
  search: z.string().trim().max(200).optional(),
  method: Method.optional(),
  split: Split.optional(),
  horizon: Horizon.optional(),
  reason: z.string().regex(/^\w+$/).optional(),
  taskId: z.string().regex(/^\w+$/).optional(),
});
const Page = z.object({ offset: z.int().min(0).default(0), limit: z.int().min(1).max(100).default(20) });
const COLUMNS = ["id", "task", "status", "method", "split", "horizon", "drop_reason", "option_a", "option_b", "better"];
const PREVIEW = 300;

export const forksRouter = router({
  list: viewer.input(Filter.extend(Page.shape)).query(async ({ ctx, input: { offset, limit, ...filter } }) => {
    const lines = await listForks(ctx.store.db, filter, { offset, limit });
    return {
      forks: lines.map((line) => ({ ...line, options: line.options.map((text) => text.slice(0, PREVIEW)) })),
      /** Whether a search stopped before it had found every match. */
      partial: (lines[0]?.matches ?? 0) >= MOST_MATCHES,
    };
  }),
  csv: viewer.input(Filter).query(async ({ ctx, input }) => {
    const rows = (await listForks(ctx.store.db, input)).map(({ id, task, method, split, horizon, ...fork }) => {
      return [id, task, input.status, method, split, horizon, fork.dropReason, ...fork.options, LETTERS[fork.label]];
    });
    return toCsv([COLUMNS, ...rows]);
  }),
  get: viewer
    .input(z.object({ id: z.string() }))
    .query(async ({ ctx, input }) => found((await loadForks(ctx.store.db, { ids: [input.id] }))[0], "fork")),
  retire: reviewer
    .input(z.object({ id: z.string(), reason: z.string().trim().min(1).max(1000) }))
    .mutation(async ({ ctx, input: { id, reason } }) => {
      if (await retireFork(ctx.store.db, id, `${ctx.caller.name}: ${reason}`)) return;
      throw new UserError("Only an accepted fork can be retired.");
    }),
});
