import { loadTree } from "@tasteloop/store/branches";
import { countVerdicts, loadReplays, loadVerification } from "@tasteloop/store/replays";
import { z } from "zod";
import { admin, router, streamJob, viewer } from "./trpc.ts";

export const experimentsRouter = router({
  branch: admin
    .input(z.object({ attempts: z.int().positive().max(1000).optional() }))
    .mutation((call) => streamJob(call, async (job) => (await import("../stages/branch.ts")).branch(job, call.input))),
  verify: admin
    .input(z.object({ limit: z.int().positive().optional(), retry: z.boolean().optional() }))
    .mutation((call) => streamJob(call, async (job) => (await import("../stages/verify.ts")).verify(job, call.input))),
  tree: viewer.input(z.object({ taskId: z.string() })).query(({ ctx, input }) => loadTree(ctx.store.db, input.taskId)),
  verdicts: viewer.query(({ ctx }) => countVerdicts(ctx.store.db)),
  verification: viewer.input(z.object({ forkId: z.string() })).query(async ({ ctx: { store }, input: { forkId } }) => {
    const verification = await loadVerification(store.db, forkId);
    return verification && { ...verification, replays: await loadReplays(store.db, forkId, verification.settings) };
  }),
});
