import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import { UserError } from "@tasteloop/core";
import { isDay } from "../calendar.ts";
import { withoutSecrets } from "./posts.ts";

/** A written profile or an extra source. */
export interface Document {
  at: string;
  text: string;
}

/** A text without a date could come from after the cut-off, so it is refused. */
export async function readDocument(path: string): Promise<Document> {
  const bytes = await readFile(path).catch(() =>
    Promise.reject(new UserError(`Cannot read ${path}. Give a text file.`)),
  );
  const text = new TextDecoder().decode(bytes).replace(/\r\n?/g, "\n");
  if (text.includes("\0")) throw new UserError(`${path} is not UTF-8 text. Save it as UTF-8.`);
  const matter = /^---\n(.*?)\n---/s.exec(text)?.[1] ?? "";
  const stated = [...matter.matchAll(/^(?:date|updated): *["']?(.{10})/gim)].map(([, day = ""]) => day);
  const at = [basename(path).slice(0, 10), ...stated].filter(isDay).sort().at(-1);
  if (at) return { at, text: withoutSecrets(text) };
  throw new UserError(
    `${path} has no date, so it may be from after the cut-off. Start its name with YYYY-MM-DD, or give it \`date:\` front matter.`,
  );
}
