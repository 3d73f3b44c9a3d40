import { z } from "zod";

/** `mine:` in tasteloop.yaml. */
export const MineSettings = z.strictObject({
  pairsPerTask: z.int().min(0).max(64).default(8),
  /** The most input tokens in one request to the generator. Its own context is also a limit. */
  readingTokens: z.int().min(4000).default(100_000),
});
export type MineSettings = z.infer<typeof MineSettings>;
