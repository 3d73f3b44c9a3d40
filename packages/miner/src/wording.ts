import type { Model } from "@tasteloop/models";

/** A generator words its own options, unless it is a small one that reads logits: then they are recorded actions. */
export type Wording = "worded" | "recorded";

export function wordingOf(generator: Pick<Model, "score">): Wording {
  return generator.score ? "recorded" : "worded";
}
