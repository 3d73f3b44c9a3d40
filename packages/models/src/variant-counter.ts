import { countTokens } from "./tokens.ts";

/** No token runs from a line break into a bracket, so a prefix's steps can be counted apart. */
const STEP_START = /(?<=\n)(?=\[)/;
/** The longest token of `o200k_base`. */
const MOST_BYTES_A_TOKEN = 128;

export interface VariantCounter {
  count(text: string): Promise<number>;
  fits(text: string, limit: number): Promise<boolean>;
}

/** Counts texts that share most of their steps, such as one prefix cut in several ways, reading each step once. */
export function variantCounter(): VariantCounter {
  const known = new Map<string, number>();
  async function count(text: string, limit = Number.POSITIVE_INFINITY): Promise<number> {
    let total = 0;
    for (const part of text.split(STEP_START)) {
      const tokens = known.get(part) ?? (await countTokens(part));
      known.set(part, tokens);
      total += tokens;
      if (total > limit) break;
    }
    return total;
  }
  return {
    count,
    async fits(text: string, limit: number): Promise<boolean> {
      const bytes = Buffer.byteLength(text);
      return bytes <= limit || (bytes <= limit * MOST_BYTES_A_TOKEN && (await count(text, limit)) <= limit);
    },
  };
}
