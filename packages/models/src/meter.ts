import type { Model, Usage } from "./model.ts";
import { NO_USAGE } from "./usage.ts";

/** `unsent`: the provider did no work. `unanswered`: it may have, but no reply said how much. */
export type Settle = (outcome: Usage | "unsent" | "unanswered") => Promise<void>;

/** Sets aside the most that a call could use, before it is sent. Throws when the budget has no room for it. */
export type Meter = (most: Usage, signal?: AbortSignal) => Promise<Settle>;

export const UNMETERED: Meter = async () => async () => {};

/** Counts the calls of a model that costs nothing. Hosted models meter each try themselves. */
export function counted(model: Model, meter: Meter): Model {
  async function count<T extends { usage: Usage }>(result: T): Promise<T> {
    await (await meter(NO_USAGE))(result.usage);
    return result;
  }
  const score = model.score?.bind(model);
  return {
    ...model,
    costOf: () => 0,
    chat: (request) => model.chat(request).then(count),
    ...(score && { score: (request) => score(request).then(count) }),
  };
}
