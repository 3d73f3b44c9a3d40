import { z } from "zod";

const count = z.int().positive();
const amount = z.number().positive();
const weight = z.number().nonnegative();

/** Every choice of a training run. Its defaults depend on the model's size: see recipe.ts. */
export const Recipe = z.strictObject({
  note: z.enum(["text", "letter"]),
  traceTokens: z.int().nonnegative(),
  temperature: weight,
  thinking: z.boolean(),
  maxTokens: count,
  positions: count,
  topK: z.union([count, z.literal("all")]),
  reasoningWeight: weight,
  answerWeight: weight,
  directWeight: weight,
  rank: count,
  alpha: amount,
  learningRate: amount,
  schedule: z.enum(["constant", "linear"]),
  epochs: count,
  batch: count,
  clip: amount,
  calibrationEpochs: z.int().nonnegative(),
  calibrationRate: amount,
  calibrationTemperature: amount,
  seed: z.int().nonnegative(),
});
export type Recipe = z.infer<typeof Recipe>;

export const TrainSettings = Recipe.partial().extend({
  preset: z.enum(["auto", "paper", "small"]).default("auto"),
  minForks: count.default(2),
  /** One for each GPU when left out. */
  processes: count.optional(),
});
export type TrainSettings = z.infer<typeof TrainSettings>;
