import { z } from "zod";
import { admin, router, streamJob } from "./trpc.ts";

const bounded = admin.input(z.object({ limit: z.int().positive().optional() }));

export const miningRouter = router({
  mine: bounded.mutation((call) =>
    streamJob(call, async (job) => (await import("../stages/mine.ts")).mine(job, call.input)),
  ),
  estimateMining: bounded.mutation((call) =>
    streamJob(call, async (job) => (await import("../stages/mine.ts")).estimateMining(job, call.input)),
  ),
  judge: bounded.mutation((call) =>
    streamJob(call, async (job) => (await import("../stages/judge.ts")).judge(job, call.input)),
  ),
  estimateJudging: bounded.mutation((call) =>
    streamJob(call, async (job) => (await import("../stages/judge.ts")).estimateJudging(job, call.input)),
  ),
});
