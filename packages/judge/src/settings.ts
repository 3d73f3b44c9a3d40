import { z } from "zod";

/** `judge:` in tasteloop.yaml. */
export const JudgeSettings = z.strictObject({
  /** Whether to ask for the time horizon of each accepted fork. */
  horizon: z.boolean().default(true),
});
export type JudgeSettings = z.infer<typeof JudgeSettings>;
