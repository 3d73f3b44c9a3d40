import { listStudies } from "@tasteloop/store/studies";
import { z } from "zod";
import { type CrossFit, CrossFitInput, crossFit } from "../stages/cross-fit.ts";
import { promote, rollBack } from "../stages/promote.ts";
import { listLineage } from "../stages/promote-lineage.ts";
import { train } from "../stages/train.ts";
import { admin, operator, router, streamJob, viewer } from "./trpc.ts";

const TrainInput = z.object({ limit: z.int().positive().optional(), jobOnly: z.boolean().optional() });

export const studentsRouter = router({
  list: viewer.query(({ ctx }) => listLineage(ctx.store.db)),
  crossFits: viewer.query(({ ctx }) => listStudies<CrossFit>(ctx.store.db, "cross_fit")),

  train: admin.input(TrainInput).mutation((call) => streamJob(call, (job) => train(job, call.input))),
  crossFit: admin.input(CrossFitInput).mutation((call) => streamJob(call, (job) => crossFit(job, call.input))),
  promote: operator
    .input(z.object({ studentId: z.string(), again: z.boolean().optional() }))
    .mutation((call) => streamJob(call, (job) => promote(job, call.input.studentId, call.input))),
  rollBack: operator
    .input(z.object({ studentId: z.string().optional() }))
    .mutation((call) => streamJob(call, (job) => rollBack(job, call.input))),
});
