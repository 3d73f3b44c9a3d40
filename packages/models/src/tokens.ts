type Counter = (text: string) => number;

/** Agents print text such as `<|endoftext|>`, on which the tokenizer throws unless told that it is plain text. */
const PLAIN_TEXT = { disallowedSpecial: new Set<string>() };
/** The longest token of `o200k_base`. */
const MOST_BYTES_A_TOKEN = 128;

let counter: Promise<Counter> | undefined;

/** A synchronous `o200k_base` counter, for loops. The vocabulary is loaded on first use. */
export function tokenCounter(): Promise<Counter> {
  counter ??= import("gpt-tokenizer/encoding/o200k_base").then(
    (encoding): Counter =>
      (text) =>
        encoding.countTokens(text, PLAIN_TEXT),
  );
  return counter;
}

export async function countTokens(text: string): Promise<number> {
  return (await tokenCounter())(text);
}

/** Exact. A token is at least one byte, so most texts are settled without loading the vocabulary. */
export async function fitsTokens(text: string, limit: number): Promise<boolean> {
  const bytes = Buffer.byteLength(text);
  if (bytes <= limit) return true;
  if (bytes > limit * MOST_BYTES_A_TOKEN) return false;
  const { isWithinTokenLimit } = await import("gpt-tokenizer/encoding/o200k_base");
  return isWithinTokenLimit(text, limit, PLAIN_TEXT) !== false;
}
