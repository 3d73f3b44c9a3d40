import { createReadStream } from "node:fs";
import { basename } from "node:path";
import { readText, UserError } from "@tasteloop/core";
import { isDay } from "../calendar.ts";
import { withoutSecrets } from "./posts.ts";

/** A written profile or an extra source. */
export interface Document {
  at: string;
  text: string;
}

/** A text without a date could come from after the cut-off, so it is refused. */
export async function readDocument(path: string): Promise<Document> {
  const text = (await readText(createReadStream(path), path)).trim();
  const matter = /^---[ \t]*\n(.*?)\n---/s.exec(text)?.[1] ?? "";
  const stated = [...matter.matchAll(/^(?:date|updated): *["']?(.{10})/gim)].map(([, day = ""]) => day);
  const at = [basename(path).slice(0, 10), ...stated].filter(isDay).sort().at(-1);
  if (at) return { at, text: withoutSecrets(text) };
  throw new UserError(
    `${path} has no date, so it may be from after the cut-off. Start its name with YYYY-MM-DD, or give it \`date:\` front matter.`,
  );
}
