import { z } from "zod";

/** `branch:` in tasteloop.yaml. */
export const BranchSettings = z.strictObject({
  share: z
    .number()
    .min(0)
    .lt(1)
    .default(0.5)
    .describe("The part of a round's rollout.attempts that is kept for branches. 0 turns branching off."),
  settledAfter: z.int().positive().default(4).describe("A task with this many outcomes, all alike, gets no branches."),
  tryListed: z
    .boolean()
    .default(true)
    .describe("Where a task lists its candidate commands, take the untried ones instead of sampling again."),
});
export type BranchSettings = z.infer<typeof BranchSettings>;
