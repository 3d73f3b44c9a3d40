import { hash } from "node:crypto";
import { encode } from "gpt-tokenizer/encoding/o200k_base";

const LEAST_CACHED = 1024;
const BLOCK = 128;

export interface Metered {
  input: number;
  cachedInput: number;
}

/**
 * Prefix caching as OpenAI documents it: per model, on exact prefixes of 1,024 tokens or more, in steps of 128.
 * Here an entry is ready at once and never expires, which helps most the side that repeats itself most.
 */
export function createMeter(): (model: string, prompt: string) => Metered {
  const prefixes = new Set<string>();
  return (model, prompt) => {
    const tokens = Uint32Array.from(encode(prompt, { disallowedSpecial: new Set() }));
    let [key, hit] = [model, 0];
    for (let end = BLOCK; end <= tokens.length; end += BLOCK) {
      key = hash("sha1", key + tokens.subarray(end - BLOCK, end).join());
      if (prefixes.has(key)) hit = end;
      else prefixes.add(key);
    }
    return { input: tokens.length, cachedInput: hit >= LEAST_CACHED ? hit : 0 };
  };
}
