import { clip, markdownText, percent } from "@tasteloop/core";
import { escapeUTF8 } from "entities";
import { type Calibration, calibrate } from "./calibration.ts";
import { type Forecaster, forecastAll } from "./forecaster.ts";
import type { Target } from "./targets.ts";

export interface Suggestion {
  name: string;
  url?: string;
  probability: number;
  reason: string;
  endorsedBy: { author: string; text: string }[];
}

export interface Digest {
  title: string;
  note: string;
  suggestions: Suggestion[];
}

/** The targets that a neighbour endorsed and the person has never named or linked, the likeliest first. */
export async function suggest(
  forecaster: Forecaster,
  targets: readonly Target[],
  calibration?: Calibration,
): Promise<Suggestion[]> {
  const fresh = targets.flatMap(({ name, kind, mentions }) => {
    const praise = mentions.filter(({ stance }) => stance === "endorsing");
    const spellings = mentions.flatMap(({ name, url }) => [name.replace(/^the (?=\S+ )/i, ""), ...(url ? [url] : [])]);
    return praise.length > 0 && forecaster.library.search(spellings).length === 0 ? { name, kind, praise } : [];
  });
  const { forecasts } = await forecastAll(forecaster, fresh);
  const suggestions = forecasts.map(({ name, praise, probabilities, reason }) => ({
    name,
    url: praise.find(({ url }) => url)?.url,
    probability: (calibration ? calibrate(calibration, probabilities) : probabilities).endorsing,
    reason,
    endorsedBy: praise.slice(-3).map(({ author, text }) => ({ author, text: clip(text, 400) })),
  }));
  return suggestions.sort((a, b) => b.probability - a.probability);
}

export function digestMarkdown({ title, note, suggestions }: Digest): string {
  const sections = suggestions.flatMap((each) => [
    `## ${markdownText(each.name)} (${percent(each.probability)})`,
    ...(each.url ? [`<${each.url.replace(/[<>\s]/g, encodeURIComponent)}>`] : []),
    `Why: ${markdownText(each.reason)}`,
    ...each.endorsedBy.map(({ author, text }) => `> @${markdownText(author)}: ${markdownText(text)}`),
  ]);
  return `${[`# ${markdownText(title)}`, markdownText(note), ...sections].join("\n\n")}\n`;
}

export function digestHtml({ title, note, suggestions }: Digest): string {
  const tag = (name: string, text: string): string => `<${name}>${escapeUTF8(text)}</${name}>`;
  const sections = suggestions.flatMap((each) => [
    tag("h2", `${each.name} (${percent(each.probability)})`),
    ...(each.url ? [`<p><a href="${escapeUTF8(each.url)}">${escapeUTF8(each.url)}</a></p>`] : []),
    tag("p", `Why: ${each.reason}`),
    ...each.endorsedBy.map(({ author, text }) => tag("blockquote", `@${author}: ${text}`)),
  ]);
  const head = `<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n${tag("title", title)}`;
  const body = '<body style="font-family: sans-serif; max-width: 40em; margin: auto">';
  return [head, body, tag("h1", title), tag("p", note), ...sections, "</body>\n</html>\n"].join("\n");
}
