import type { Side } from "./fork.ts";

const DECORATION = /[\p{Cf}*_`"'()[\]]/gu;
const ANSWER = /\banswer\s*:\s*(?:option\s+)?([^\n]*)/gi;

/** The place that a reply picks (0 for A), from its last `ANSWER:` or a bare letter. Null when unreadable. */
export function parseAnswer(reply: string): Side | null {
  const plain = reply.normalize("NFKC").replace(DECORATION, "").trim();
  const stated = [...plain.matchAll(ANSWER)].at(-1)?.[1] ?? plain.split("\n").at(-1) ?? "";
  const letter = /^([ab])[.!]?$/i.exec(stated.trim())?.[1];
  if (!letter) return null;
  return letter.toUpperCase() === "A" ? 0 : 1;
}
