import { compareRuns } from "@tasteloop/eval";
import { loadRun } from "@tasteloop/store/evaluations";
import { z } from "zod";
import { answersTo, listBoards, reportOf } from "../pages/boards.ts";
import { kept } from "../pages/recent.ts";
import { found, router, viewer } from "./trpc.ts";

type Run = Parameters<typeof compareRuns>[0];

const runId = z.string().regex(/^\w+$/);

export const boardsRouter = router({
  list: viewer.query(({ ctx }) => listBoards(ctx)),
  report: viewer.input(z.object({ id: z.string() })).query(async ({ ctx, input }) => {
    const board = (await listBoards(ctx)).find(({ id }) => id === input.id);
    return reportOf(ctx, found(board, "set of questions"));
  }),
  compare: viewer.input(z.object({ run: runId, baseline: runId })).query(({ ctx, input: { run, baseline } }) => {
    const load = async (id: string): Promise<Run> => found(await loadRun(ctx.store.db, id), "run") as Run;
    return kept(ctx, `compare ${run} ${baseline}`, async () => compareRuns(await load(run), await load(baseline)));
  }),
  answers: viewer.input(z.object({ forkId: z.string() })).query(({ ctx, input }) => answersTo(ctx, input.forkId)),
});
