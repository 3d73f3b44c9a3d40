import { z } from "zod";
import { type Asker, askJson, chunksOf } from "./asking.ts";
import type { Mention } from "./extract.ts";
import { mergePrompt, PROMPT_VERSION } from "./prompts.ts";

/** All that a forecaster is told of a target. */
export interface Named {
  name: string;
  kind?: string;
}

export interface Target extends Named {
  key: string;
  /** In order of time. */
  mentions: Mention[];
}

/** A link to a post holds its author and an id that gives its time. */
const POST_LINK = /\/status(?:es)?\/\d|\bt\.co\/|\d{15}/;
const NAMES_AT_ONCE = 1000;

export function keyOf(name: string): string {
  const plain = name
    .normalize("NFKD")
    .replace(/[\u0300-\u036f'’]/g, "")
    .toLowerCase();
  const bare = plain.replace(/^(?:https?:\/\/(?:www\.)?|(?:the|an?) )/, "").replaceAll("&", " and ");
  return (bare.match(/[\p{L}\p{N}\p{M}]+[+#]*/gu) ?? []).join(" ");
}

/** A link's query can say who shared it. Only a video's id is kept. */
function withoutTracking(link: string): string {
  return link.replace(/^(https?:\/\/[^?#]*)(?:\?(?:[^#]*&)?(v=[\w-]+))?.*/s, (_, page, video) =>
    video ? `${page}?${video}` : page,
  );
}

async function aliasesOf(asker: Asker, names: string[]): Promise<string[][]> {
  if (asker.model.score || names.length < 2) return [];
  const ask = (): Promise<{ same: number[][] } | null> =>
    askJson(asker, mergePrompt(names), z.object({ same: z.array(z.array(z.int())) }));
  const reply = await asker.remember(["merge", PROMPT_VERSION, names], ask);
  return reply?.same.map((group) => group.flatMap((number) => names[number - 1] ?? [])) ?? [];
}

/**
 * Joins mentions that share a spelling or a link, or that the model says are one thing.
 * It leaves out what would tell the author: links to posts, and the person, whom only a neighbour would endorse.
 */
export async function mergeTargets(asker: Asker, all: readonly Mention[], person: string): Promise<Target[]> {
  const mentions = all
    .map((mention) => ({ ...mention, name: withoutTracking(mention.name).replace(/\s+/g, " ") }))
    .filter(({ name }) => keyOf(name) && !POST_LINK.test(name) && !` ${keyOf(name)} `.includes(` ${keyOf(person)} `))
    .sort((a, b) => a.at.localeCompare(b.at));
  const parents = new Map<string, string>();
  const rootOf = (key: string): string => (parents.has(key) ? rootOf(parents.get(key) ?? "") : key);
  const join = (names: string[]): void => {
    const [first = "", ...rest] = [...new Set(names.map((name) => rootOf(keyOf(name))))].sort();
    for (const root of rest) parents.set(root, first);
  };
  for (const { name, url } of mentions) if (url && !POST_LINK.test(url)) join([name, withoutTracking(url)]);
  const names = [...new Map(mentions.map(({ name }) => [keyOf(name), name])).values()].sort();
  for (const chunk of chunksOf(names, NAMES_AT_ONCE)) (await aliasesOf(asker, chunk)).forEach(join);

  const targets = new Map<string, Target>();
  for (const mention of mentions) {
    const key = rootOf(keyOf(mention.name));
    const target = targets.get(key) ?? { key, name: mention.name, kind: mention.kind, mentions: [] };
    target.mentions.push(mention);
    targets.set(key, target);
  }
  return [...targets.values()];
}
