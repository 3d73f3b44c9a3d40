import { z } from "zod";

/** `branch:` in tasteloop.yaml. */
export const BranchSettings = z.strictObject({
  /** The part of a round's `rollout.attempts` that is kept for branches. */
  share: z.number().min(0).lt(1).default(0.5),
  /** A task with this many outcomes, all alike, gets no branches. */
  settledAfter: z.int().positive().default(4),
  /** Where a task lists its candidate commands, take the untried ones instead of sampling again. */
  tryListed: z.boolean().default(true),
});
export type BranchSettings = z.infer<typeof BranchSettings>;
