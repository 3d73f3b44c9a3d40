import { z } from "zod";
import { backUp, restore } from "../stages/backup.ts";
import { admin, router, streamJob } from "./trpc.ts";

const Request = z.object({ path: z.string(), force: z.boolean().default(false) });

export const backupsRouter = router({
  write: admin
    .input(Request)
    .mutation((call) => streamJob(call, (job) => backUp(job, call.input.path, call.input.force))),
  restore: admin
    .input(Request)
    .mutation((call) => streamJob(call, (job) => restore(job, call.input.path, call.input.force))),
});
