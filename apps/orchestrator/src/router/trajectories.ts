import { Direction } from "@tasteloop/core";
import { z } from "zod";
import { exportTrajectories } from "../stages/export-trajectories.ts";
import { piecesOf } from "./text-stream.ts";
import { admin, router, streamJob, viewer } from "./trpc.ts";

const word = z.string().trim().min(1).optional();

const ImportInput = z.object({
  paths: z.array(z.string()),
  outcomes: z.array(z.string()).optional(),
  directions: z.array(z.object({ metric: word, direction: Direction })).optional(),
  metric: word,
  domain: word,
});

export const trajectoriesRouter = router({
  import: admin
    .input(ImportInput)
    .mutation((call) =>
      streamJob(call, async (job) => (await import("../stages/import.ts")).importPaths(job, call.input)),
    ),
  export: viewer.query(async function* ({ ctx }): AsyncGenerator<string> {
    for await (const lines of exportTrajectories(ctx.store.db)) yield* piecesOf(lines);
  }),
});
