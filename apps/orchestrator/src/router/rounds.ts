import { listRounds } from "@tasteloop/store/rounds";
import { z } from "zod";
import { admin, router, streamJob, viewer } from "./trpc.ts";

const LoopInput = z.object({ rounds: z.int().min(1).optional() });

export const roundsRouter = router({
  list: viewer.query(({ ctx }) => listRounds(ctx.store.db)),
  run: admin
    .input(LoopInput)
    .mutation((call) => streamJob(call, async (job) => (await import("../graph/loop.ts")).runLoop(job, call.input))),
  demo: admin
    .input(LoopInput)
    .mutation((call) => streamJob(call, async (job) => (await import("../graph/demo.ts")).runDemo(job, call.input))),
});
