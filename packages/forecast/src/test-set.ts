import { hashOf, UserError } from "@tasteloop/core";
import type { Post } from "./archive/posts.ts";
import { LABELS, type Label } from "./labels.ts";
import type { Named, Target } from "./targets.ts";

/** The coach sees `coach`, `select` decides between prompts and fits calibration, and only `test` is reported. */
type Part = "coach" | "select" | "test";

export interface Item extends Named {
  key: string;
  label: Label;
  part: Part;
}

const NEUTRAL_PER_OWN = 4;
/** Dealt in turn within each label: 40%, 30% and 30%. */
const DEAL: Part[] = ["test", "select", "coach", "test", "select", "coach", "test", "select", "coach", "test"];

/** The accounts that the person replied to most before the cut-off. */
export function neighboursOf(person: string, posts: readonly Post[], cutoff: string, count: number): string[] {
  const replies = new Map<string, number>();
  for (const { at, replyTo } of posts) {
    if (replyTo && replyTo !== person && at < cutoff) replies.set(replyTo, (replies.get(replyTo) ?? 0) + 1);
  }
  const ranked = [...replies].sort(([a, ofA], [b, ofB]) => ofB - ofA || a.localeCompare(b));
  return ranked.slice(0, count).map(([handle]) => handle);
}

export function inPart(items: readonly Item[], part: Part): Item[] {
  return items.filter((item) => item.part === part);
}

/** An order fixed by the names alone. */
export function shuffled<T extends Named>(items: readonly T[], purpose: string): T[] {
  const drawn = items.map((item) => ({ item, lot: hashOf(purpose, item.name) }));
  return drawn.sort((a, b) => (a.lot < b.lot ? -1 : 1)).map(({ item }) => item);
}

/**
 * One in five is the person's, with their last stance. A target that both sides named is the person's.
 * Each step draws with its own lots: with shared ones, a thinned label would gather at one end of the list.
 */
export function buildTestSet(
  targets: readonly Target[],
  person: string,
  size: { least: number; most: number },
): Item[] {
  const labelled = shuffled(targets, "sample").map(({ key, name, kind, mentions }) => {
    const label: Label = mentions.findLast(({ author }) => author === person)?.stance ?? "neutral";
    return { key, name, kind, label };
  });
  const own = labelled.filter(({ label }) => label !== "neutral");
  const others = labelled.filter(({ label }) => label === "neutral");
  const count = Math.floor(Math.min(own.length, others.length / NEUTRAL_PER_OWN, size.most / (NEUTRAL_PER_OWN + 1)));
  if (count < size.least) {
    throw new UserError(
      `That month has ${own.length} targets of @${person} and ${others.length} of their neighbours, and needs ${size.least} and ${size.least * NEUTRAL_PER_OWN}. Choose another --cutoff, or import more neighbours.`,
    );
  }
  const chosen = shuffled([...own.slice(0, count), ...others.slice(0, count * NEUTRAL_PER_OWN)], "deal");
  const grouped = LABELS.flatMap((label) => chosen.filter((item) => item.label === label));
  return shuffled(
    grouped.map((item, index) => ({ ...item, part: DEAL[index % DEAL.length] ?? "test" })),
    "order",
  );
}
