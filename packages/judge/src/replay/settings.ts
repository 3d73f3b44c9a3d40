import { z } from "zod";

/** `verify:` in tasteloop.yaml. */
export const VerifySettings = z.strictObject({
  pairs: z
    .int()
    .min(6)
    .max(1000)
    .default(24)
    .describe("The most scored pairs of replays for one fork. Fewer than 6 can decide nothing."),
  leastEffect: z
    .number()
    .min(0)
    .max(0.5)
    .default(0.4)
    .describe("Replaying stops once the effect is known to be smaller than this, either way."),
  forksPerRound: z.int().min(0).default(40).describe("The most forks that one round replays. 0 turns that off."),
});
export type VerifySettings = z.infer<typeof VerifySettings>;
