import { type Agent, modelAgent, type RolloutSettings } from "@tasteloop/agent";
import { hashOf } from "@tasteloop/core";
import type { ChatRequest, Model, Reply, ScoreRequest, Scores } from "@tasteloop/models";

/** The agent's input and output tokens. */
export interface Tokens {
  /** Every request in full, as an agent that samples its replies would be billed. */
  asked: number;
  /** Each distinct request once, as the reply cache has it. */
  paid: number;
}

export function meteredAgent(model: Model, limits: RolloutSettings): { agent: Agent; tokens: Tokens } {
  const tokens = { asked: 0, paid: 0 };
  const seen = new Set<string>();
  function count<Result extends Reply | Scores>(request: ChatRequest | ScoreRequest, result: Result): Result {
    const used = result.usage.input + result.usage.output;
    tokens.asked += used;
    const key = hashOf({ ...request, signal: undefined });
    if (!seen.has(key)) tokens.paid += used;
    seen.add(key);
    return result;
  }
  const { score } = model;
  const metered: Model = {
    ...model,
    chat: async (request) => count(request, await model.chat(request)),
    score: score && (async (request) => count(request, await score(request))),
  };
  return { agent: modelAgent(metered, limits), tokens };
}
