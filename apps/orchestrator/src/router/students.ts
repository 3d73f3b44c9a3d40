import { z } from "zod";
import { promote } from "../stages/promote.ts";
import { train } from "../stages/train.ts";
import { admin, router, streamJob } from "./trpc.ts";

const TrainInput = z.object({ limit: z.int().positive().optional(), jobOnly: z.boolean().optional() });

export const studentsRouter = router({
  train: admin.input(TrainInput).mutation((call) => streamJob(call, (job) => train(job, call.input))),
  promote: admin
    .input(z.object({ studentId: z.string() }))
    .mutation((call) => streamJob(call, (job) => promote(job, call.input.studentId))),
});
