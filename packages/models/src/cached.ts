import { createHash } from "node:crypto";
import type { ChatRequest, Model, Reply, ScoreRequest, Scores } from "./model.ts";
import { unlessAborted } from "./waiting.ts";

type Result = Reply | Scores;

export interface ReplyStore {
  get(key: string): Promise<unknown>;
  put(key: string, result: Result): Promise<void>;
}

function keyOf(model: Model, { messages, signal: _signal, ...options }: ChatRequest | ScoreRequest): string {
  const given = Object.entries(options).filter(([name, value]) => value !== undefined && name !== "usable");
  const hash = createHash("sha256").update(JSON.stringify([model.key, given.sort(([a], [b]) => (a < b ? -1 : 1))]));
  // Texts are hashed as they are, which is faster than through JSON. Prompt-cache marks do not change a reply.
  for (const message of messages) {
    const calls = message.role === "assistant" ? message.toolCalls : undefined;
    const callId = message.role === "tool" ? message.callId : undefined;
    hash.update(JSON.stringify([message.role, message.text.length, calls, callId])).update(message.text);
  }
  return hash.digest("base64url").slice(0, 24);
}

function isWhole({ stop, message }: Reply): boolean {
  return stop === "tools" || (stop === "end" && message.text.trim() !== "");
}

/** Gives a wrapper whose models pay for a request once: later from the store, and meanwhile by sharing the call. */
export function replyCache(store: ReplyStore): (model: Model) => Model {
  const running = new Map<string, { result: Promise<Result>; signal?: AbortSignal }>();

  async function load<T extends Result>(key: string, ask: () => Promise<T>, keep: (result: T) => boolean): Promise<T> {
    const stored = (await store.get(key)) as T | undefined;
    if (stored && keep(stored)) return { ...stored, cached: true };
    const result = await ask();
    if (keep(result)) await store.put(key, result);
    return result;
  }

  async function once<T extends Result>(
    key: string,
    signal: AbortSignal | undefined,
    work: () => Promise<T>,
  ): Promise<T> {
    signal?.throwIfAborted();
    const other = running.get(key);
    if (!other) {
      const result = work().finally(() => running.delete(key));
      running.set(key, { result, signal });
      return result;
    }
    try {
      return { ...(structuredClone(await unlessAborted(other.result, signal)) as T), cached: true };
    } catch (error) {
      // The other caller's giving up is no reason for this one to.
      if (other.signal?.aborted) return once(key, signal, work);
      throw error;
    }
  }

  return (model) => {
    const score = model.score?.bind(model);
    function through<T extends Result>(
      request: ChatRequest,
      ask: () => Promise<T>,
      keep: (result: T) => boolean,
    ): Promise<T> {
      const key = keyOf(model, request);
      return once(key, request.signal, () => load(key, ask, keep));
    }
    // JSON has no infinity and no NaN.
    const allFinite = ({ choices }: Scores): boolean => choices.every(({ logProb }) => Number.isFinite(logProb));
    return {
      ...model,
      chat: (request) =>
        through(
          request,
          () => model.chat(request),
          (reply) => isWhole(reply) && (request.usable?.(reply) ?? true),
        ),
      ...(score && { score: (request) => through(request, () => score(request), allFinite) }),
    };
  };
}
