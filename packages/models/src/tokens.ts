type Counter = (text: string) => number;

/** Agents print text such as `<|endoftext|>`, on which the tokenizer throws unless told that it is plain text. */
const PLAIN_TEXT = { disallowedSpecial: new Set<string>() };
/** The longest token of `o200k_base`. */
const MOST_BYTES_A_TOKEN = 128;
/** The tokenizer's pattern overflows the stack on a word of millions of letters, so huge texts are counted in parts. */
const PART = 500_000;

let counter: Promise<Counter> | undefined;

/** A synchronous `o200k_base` counter, for loops. The vocabulary is loaded on first use. */
export function tokenCounter(): Promise<Counter> {
  counter ??= import("gpt-tokenizer/encoding/o200k_base").then(
    (encoding): Counter =>
      (text) => {
        let total = 0;
        for (let start = 0; start < text.length; start += PART) {
          total += encoding.countTokens(text.slice(start, start + PART), PLAIN_TEXT);
        }
        return total;
      },
  );
  return counter;
}

export async function countTokens(text: string): Promise<number> {
  return (await tokenCounter())(text);
}

/** A token is at least one byte, so most texts are settled without loading the vocabulary. */
export async function fitsTokens(text: string, limit: number): Promise<boolean> {
  const bytes = Buffer.byteLength(text);
  if (bytes <= limit) return true;
  if (bytes > limit * MOST_BYTES_A_TOKEN) return false;
  return (await tokenCounter())(text) <= limit;
}
