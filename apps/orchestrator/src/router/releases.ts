import { Split } from "@tasteloop/core";
import { z } from "zod";
import { type ExportedRows, exportPreferences, exportQuestions, exportRelease } from "../stages/export.ts";
import { release } from "../stages/release.ts";
import { admin, type JobEvent, router, streamJob } from "./trpc.ts";

const Source = z.object({ release: z.string().optional() });

/** The job chooses the questions. They are then read a page at a time, as the caller takes them. */
async function* inPages(events: AsyncIterable<JobEvent<AsyncIterable<ExportedRows>>>): AsyncGenerator<ExportedRows> {
  for await (const event of events) if ("result" in event) yield* event.result;
}

export const releasesRouter = router({
  freeze: admin
    .input(
      z.object({
        name: z
          .string()
          .regex(/^\w[\w.-]*$/, "use letters, digits, dots and dashes")
          .optional(),
        withImported: z.boolean().optional(),
      }),
    )
    .mutation((call) => streamJob(call, (job) => release(job, call.input))),

  write: admin
    .input(Source.extend({ folder: z.string() }))
    .mutation((call) => streamJob(call, (job) => exportRelease(job, call.input))),

  questions: admin
    .input(Source.extend({ split: Split.default("test") }))
    .mutation((call) => inPages(streamJob(call, (job) => exportQuestions(job, call.input)))),

  preferences: admin
    .input(Source)
    .mutation((call) => inPages(streamJob(call, (job) => exportPreferences(job, call.input)))),
});
