import { z } from "zod";

/** `judge:` in tasteloop.yaml. */
export const JudgeSettings = z.strictObject({
  horizon: z.boolean().default(true).describe("Whether to ask for the time horizon of each accepted fork."),
});
export type JudgeSettings = z.infer<typeof JudgeSettings>;
