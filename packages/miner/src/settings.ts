import { z } from "zod";

/** `mine:` in tasteloop.yaml. */
export const MineSettings = z.strictObject({
  pairsPerTask: z.int().min(0).max(64).default(8).describe("The most pairs of runs that are ever read for one task."),
  readingTokens: z
    .int()
    .min(4000)
    .default(100_000)
    .describe("The most input tokens in one request to the generator. Its own context is also a limit."),
});
export type MineSettings = z.infer<typeof MineSettings>;
