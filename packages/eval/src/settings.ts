import { z } from "zod";

/** `eval:` in tasteloop.yaml. */
export const EvalSettings = z.strictObject({
  /** The most questions that a round asks of each model on each split. All of them by default. */
  limit: z.int().positive().optional(),
});
export type EvalSettings = z.infer<typeof EvalSettings>;
