import { z } from "zod";
import { ROLES } from "./roles.ts";

/** `workers:` in tasteloop.yaml. */
export const WorkerSettings = z.strictObject({
  roles: z
    .array(z.enum(ROLES))
    .default([])
    .describe("The kinds of work that go to workers. All else runs in the command's own process."),
  atOnce: z
    .int()
    .positive()
    .max(10_000)
    .default(256)
    .describe("The most units of one role that are queued or under way."),
});
