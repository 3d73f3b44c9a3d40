import type { Side } from "./fork.ts";

const DECORATION = /\\(?:boxed|text(?:bf)?)|<\/?\w+>|[\p{Cf}*_`"'“”‘’()[\]{}$\\]/gu;
/** A reply that repeats the instruction has not answered by that. */
const ECHO = /\banswer: [ab],? or answer: [ab]\b/gi;
/** Brackets are decoration, except that one after the letter opens a reason. */
const ASIDE = /(?<=\b[AB][*_`]{0,2}) \(/g;
const ANSWER = /\banswer\s*:\s*/i;
/** A letter alone, or with a reason after it. "A" followed by any other word is the article. */
const STATED = /^(?:option\s+)?([ab])(?:[.!。]?|(?:[.,;:!]|\s*[-–—]|\s+(?:because|since))\s(.*))$/i;
const BARE = /^(?:(?:the )?answer is )?(?:option )?([ab])[.!]?$/i;

/** The place that a reply picks (0 for A), from its last `ANSWER:` or a bare letter. Null when unreadable. */
export function parseAnswer(reply: string): Side | null {
  const plain = reply.normalize("NFKC").replace(ASIDE, " - ").replace(DECORATION, "").replace(ECHO, "").trim();
  const stated = plain.split(ANSWER).slice(1).at(-1);
  const line = stated === undefined ? plain.slice(plain.lastIndexOf("\n") + 1) : stated.split("\n", 1).join("");
  const [, letter, reason = ""] = (stated === undefined ? BARE : STATED).exec(line.trim()) ?? [];
  // "A, or maybe B" is a hedge.
  return /\b[AB]\b/.test(reason) ? null : placeOf(letter);
}

/** Taste-Bench's rule: the whole reply is a letter, or it ends with an undecorated `ANSWER: X` on a line of its own. */
export function parseStrictAnswer(reply: string): Side | null {
  return placeOf(/(?:^|(?:^|\n)[^\S\n]*answer:\s*)([ab])$/i.exec(reply.trim())?.[1]);
}

function placeOf(letter: string | undefined): Side | null {
  if (!letter) return null;
  return letter.toUpperCase() === "A" ? 0 : 1;
}
