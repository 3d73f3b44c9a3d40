import { compareRuns, renderComparisons, renderReport } from "@tasteloop/eval";
import { listRuns } from "@tasteloop/store/evaluations";
import { z } from "zod";
import { findRun } from "../stages/evaluate-records.ts";
import { reportRuns } from "../stages/evaluate-report.ts";
import { EvalRequest } from "../stages/evaluate-request.ts";
import { admin, router, streamJob, viewer } from "./trpc.ts";

const format = z.enum(["text", "markdown"]).default("text");

// A run can be named by the path of its file, so `report` and `compare` are not for viewers.
export const evaluationsRouter = router({
  run: admin
    .input(EvalRequest)
    .mutation((call) =>
      streamJob(call, async (job) => (await import("../stages/evaluate-command.ts")).runEvaluation(job, call.input)),
    ),

  list: viewer.query(async ({ ctx }) =>
    (await listRuns(ctx.store.db)).map((row) => ({ ...row, savedAt: row.savedAt.toISOString() })),
  ),

  report: admin
    .input(z.object({ runs: z.array(z.string()).default([]), scores: z.string().optional(), format }))
    .mutation((call) =>
      streamJob(call, async (job) => {
        const report = await reportRuns(job, call.input);
        return { report, text: renderReport(report, call.input.format) };
      }),
    ),

  compare: admin.input(z.object({ run: z.string(), baseline: z.string(), format })).query(async ({ ctx, input }) => {
    const comparison = compareRuns(await findRun(ctx.store.db, input.run), await findRun(ctx.store.db, input.baseline));
    return { comparison, text: renderComparisons([comparison], input.format) };
  }),
});
