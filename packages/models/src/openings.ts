import { hashOf } from "@tasteloop/core";
import type { Message } from "./model.ts";
import { unlessAborted } from "./waiting.ts";

/** About the 1,024 tokens under which providers cache nothing. */
const LEAST_CHARS = 4000;
/** The shortest time for which a provider keeps an opening. */
const WARM_MS = 5 * 60_000;

/** Names the first marked opening that is long enough for a provider's prompt cache. */
export function openingOf(messages: readonly Message[]): string | undefined {
  const texts: string[] = [];
  let length = 0;
  for (const message of messages) {
    const marked = message.role === "system" || message.role === "user" ? message : undefined;
    const end = marked?.cacheChars || (marked?.cache ? message.text.length : 0);
    if (end > 0 && length + end >= LEAST_CHARS) return hashOf(...texts, message.text.slice(0, end));
    texts.push(message.text);
    length += message.text.length;
  }
  return undefined;
}

export type WarmFirst = <T>(opening: string, signal: AbortSignal | undefined, send: () => Promise<T>) => Promise<T>;

/** Requests sent together all miss the prompt cache, so those with one opening wait for the first of them. */
export function warmFirst(): WarmFirst {
  const firsts = new Map<string, { done: Promise<unknown>; at: number }>();
  return async (opening, signal, send) => {
    for (const [key, { at }] of firsts) {
      if (performance.now() - at < WARM_MS) break;
      firsts.delete(key);
    }
    const first = firsts.get(opening);
    if (first) return unlessAborted(first.done, signal).then(send);
    const result = send();
    firsts.set(opening, { done: result.catch(() => firsts.delete(opening)), at: performance.now() });
    return result;
  };
}
