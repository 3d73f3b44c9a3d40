import type { Workspace } from "@tasteloop/agent";
import { hashOf } from "@tasteloop/core";
import type { Document } from "./archive/documents.ts";

/** All that a forecaster can see of a person. */
export interface Library extends Workspace {
  key: string;
  cutoff: string;
  profile?: string;
  /** The lines that hold any of the names as whole words, the newest first. */
  search(names: readonly string[]): string[];
}

export interface Holdings {
  posts?: readonly Document[];
  sources?: readonly Document[];
  profile?: Document;
}

const SHOWN = 40;
/** Scripts that are written without spaces have no word edges to respect. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]/u;
const WORD_END = /[\p{L}\p{N}\p{M}_]$/u;
const WORD_START = /^[\p{L}\p{N}\p{M}_]/u;

function oneLine(text: string): string {
  return text
    .normalize()
    .replace(/\s{2,}|[^\S ]/g, " ")
    .trim();
}

/** The edges are checked after a plain match: look-behinds over Unicode classes make the scan many times slower. */
function matcherOf(name: string): (line: string) => boolean {
  const literal = oneLine(name).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const pattern = new RegExp(literal.replace(/['’]/g, "['’]").replaceAll(" ", "\\s+"), "gi");
  const joins = (text: string, edge: RegExp): boolean => edge.test(text) && !UNSPACED.test(edge.exec(text)?.[0] ?? "");
  return (line) => {
    pattern.lastIndex = 0;
    for (let match = pattern.exec(line); match; match = pattern.exec(line)) {
      const [start, end] = [match.index, pattern.lastIndex];
      const before = joins(line.slice(Math.max(0, start - 2), start), WORD_END) && joins(match[0], WORD_START);
      if (!before && !(joins(line.slice(end, end + 2), WORD_START) && joins(match[0], WORD_END))) return true;
      pattern.lastIndex = start + 1;
    }
    return false;
  };
}

function finderOf(names: readonly string[]): (text: string) => boolean {
  const matchers = names.filter((name) => name.trim()).map(matcherOf);
  return (text) => matchers.some((matches) => matches(text));
}

function lineOf({ at, text }: Document): string {
  return `- ${at.slice(0, 10)} ${oneLine(text)}`;
}

/** The agent's search, over posts of any date and without building its files. */
export function searchPosts(posts: readonly Document[], names: readonly string[]): string[] {
  const finds = finderOf(names);
  return posts
    .filter(({ text }) => finds(text.normalize()))
    .map(lineOf)
    .reverse();
}

/** The one gate to the sandbox: whatever is dated on or after the cut-off stops here, and no post id goes in. */
export function libraryOf({ posts = [], sources = [], profile }: Holdings, cutoff: string): Library {
  const early = ({ at }: Document): boolean => at < cutoff;
  const pages = new Map<string, string[]>();
  const add = (path: string, at: string, text: string): void => {
    const page = pages.get(path) ?? pages.set(path, []).get(path);
    if (text.trim()) page?.push(lineOf({ at, text }));
  };
  for (const { at, text } of posts.filter(early)) add(`archive/${at.slice(0, 7)}.md`, at, text);
  for (const [index, { at, text }] of sources.filter(early).entries()) {
    for (const paragraph of text.split(/\n\s*\n/)) add(`sources/${index + 1}.md`, at, paragraph);
  }
  const written = profile && early(profile) ? profile.text : undefined;
  if (written) pages.set("profile.md", written.split("\n"));

  const texts = [...pages].map(([path, lines]) => [path, `${lines.join("\n")}\n`] as const);
  const lines = [...pages.values()].flat();
  const search = (names: readonly string[]): string[] => lines.filter(finderOf(names)).sort().reverse();
  const command = (names: string[]): string => {
    const found = search(names);
    return [...found.slice(0, SHOWN), `(${found.length} found)\n`].join("\n");
  };
  return {
    key: hashOf(
      cutoff,
      texts.map((entry) => hashOf(entry)),
    ),
    cutoff,
    profile: written,
    search,
    files: Object.fromEntries(texts.map(([path, text]) => [path, new TextEncoder().encode(text)])),
    commands: { search: command },
    mtime: new Date(cutoff),
  };
}
