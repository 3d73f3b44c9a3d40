import { z } from "zod";

/** 0 never abstains, even with no `dev` fork to measure confidence on. */
export const MinConfidence = z.number().min(0).max(1);

export const AdviceSettings = z.strictObject({
  minConfidence: MinConfidence.default(0.6),
  notes: z.int().positive().default(3),
  calibrationForks: z.int().positive().max(10_000).default(200),
  /** Lets Tasteloop's own agent ask the student during an attempt. */
  ask: z.boolean().default(false),
  asksPerAttempt: z.int().positive().max(1000).default(5),
});
