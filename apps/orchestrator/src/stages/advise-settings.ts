import { z } from "zod";

/** 0 never abstains, even with no `dev` fork to measure confidence on. */
export const MinConfidence = z.number().min(0).max(1);

export const AdviceSettings = z.strictObject({
  minConfidence: MinConfidence.default(0.6).describe("The student abstains below this. 0 takes every lean."),
  notes: z.int().positive().default(3).describe("The most notes for a task."),
  calibrationForks: z
    .int()
    .positive()
    .max(10_000)
    .default(200)
    .describe("The most dev forks on which confidence is measured."),
  ask: z.boolean().default(false).describe("Lets Tasteloop's own agent ask the student during an attempt."),
  asksPerAttempt: z.int().positive().max(1000).default(5).describe("The most times that it may ask in one attempt."),
});
