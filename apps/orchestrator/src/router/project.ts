import { countRejections } from "@tasteloop/store/candidates";
import { countAll } from "@tasteloop/store/counts";
import { loadBalance, settleUnanswered, spendByRole } from "@tasteloop/store/spend";
import { z } from "zod";
import { admin, router, streamJob, viewer } from "./trpc.ts";

export const projectRouter = router({
  status: viewer.query(async ({ ctx: { store } }) => {
    const [counts, rejections, spend, { unanswered }] = await Promise.all([
      countAll(store.db),
      countRejections(store.db),
      spendByRole(store.db),
      loadBalance(store.db),
    ]);
    return { ...counts, rejections, spend, unanswered };
  }),
  spend: admin.query(async ({ ctx: { dir, store } }) => {
    const { budget } = await (await import("../config.ts")).loadConfig(dir);
    return { budget, ...(await loadBalance(store.db)), byRole: await spendByRole(store.db) };
  }),
  settle: admin
    .input(z.object({ usd: z.number().nonnegative() }))
    .mutation(({ ctx, input }) => settleUnanswered(ctx.store.db, input.usd)),
  doctor: admin
    .input(z.object({ release: z.string().optional(), trainer: z.boolean().optional() }))
    .mutation((call) => streamJob(call, async (job) => (await import("../stages/doctor.ts")).doctor(job, call.input))),
});
