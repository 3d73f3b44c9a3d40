export function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [];
}

/** The share of their members that two sets have in common (Jaccard). */
export function overlap(one: ReadonlySet<string>, other: ReadonlySet<string>): number {
  let shared = 0;
  for (const member of one) if (other.has(member)) shared++;
  return shared === 0 ? 0 : shared / (one.size + other.size - shared);
}

/** For matching quotes, whose line breaks and indentation rarely survive copying. */
export function squeeze(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

/** Every run of `length` words. */
export function phrasesOf(text: string, length: number): string[] {
  const words = wordsOf(text);
  return words.slice(length - 1).map((_, start) => words.slice(start, start + length).join(" "));
}
