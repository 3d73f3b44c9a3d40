import { z } from "zod";

/** `verify:` in tasteloop.yaml. */
export const VerifySettings = z.strictObject({
  /** The most scored pairs of replays for one fork. Fewer than 6 can decide nothing. */
  pairs: z.int().min(6).max(1000).default(24),
  /** Replaying stops once the effect is known to be smaller than this, either way. */
  leastEffect: z.number().min(0).max(0.5).default(0.4),
  /** The most forks that one round replays. */
  forksPerRound: z.int().min(0).default(40),
});
export type VerifySettings = z.infer<typeof VerifySettings>;
