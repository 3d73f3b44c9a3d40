import type { Skipped } from "@tasteloop/agent";

/** The most lines of one kind that a summary shows. `--json` has them all. */
export const SHOWN = 5;

export const OUTCOMES = ["passed", "failed", "scored", "unscored"] as const;

/** "3 passed, 1 failed". */
export function listed<Key extends string>(counts: Record<NoInfer<Key>, number>, keys: readonly Key[]): string {
  return keys.flatMap((key) => (counts[key] > 0 ? `${counts[key]} ${key}` : [])).join(", ");
}

export function commonestFirst(counts: Record<string, number>): [string, number][] {
  return Object.entries(counts).sort(([, one], [, other]) => other - one);
}

export function causeLines(title: string, counts: Record<string, number>): string[] {
  const causes = commonestFirst(counts);
  const rest = causes.length > SHOWN ? [`${title}: ${causes.length - SHOWN} more causes, which --json lists.`] : [];
  return [...causes.slice(0, SHOWN).map(([cause, count]) => `${title} (${count}): ${cause}`), ...rest];
}

export function skippedLines(skipped: readonly Skipped[]): string[] {
  return skipped.map(({ path, reason }) => `Skipped ${path}: ${reason}`);
}
