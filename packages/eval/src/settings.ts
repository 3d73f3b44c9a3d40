import { z } from "zod";

/** `eval:` in tasteloop.yaml. */
export const EvalSettings = z.strictObject({
  limit: z
    .int()
    .positive()
    .optional()
    .describe("The most questions that a round asks of each model on each split. All of them by default."),
});
export type EvalSettings = z.infer<typeof EvalSettings>;
