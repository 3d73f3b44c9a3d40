import { countRejections } from "@tasteloop/store/candidates";
import { countAll } from "@tasteloop/store/counts";
import { spendByRole } from "@tasteloop/store/spend";
import { admin, router, streamJob, viewer } from "./trpc.ts";

export const projectRouter = router({
  status: viewer.query(async ({ ctx: { store } }) => {
    const [counts, rejections, spend] = await Promise.all([
      countAll(store.db),
      countRejections(store.db),
      spendByRole(store.db),
    ]);
    return { ...counts, rejections, spend };
  }),
  init: admin.mutation(async ({ ctx }) => (await import("../stages/init.ts")).init(ctx.dir)),
  doctor: admin.mutation((call) => streamJob(call, async (job) => (await import("../stages/doctor.ts")).doctor(job))),
});
