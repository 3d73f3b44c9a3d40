import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { pipeline } from "node:stream";
import { text } from "node:stream/consumers";
import { messageOf, UserError } from "@tasteloop/core";
import { parse } from "csv-parse";
import { z } from "zod";
import { readExport } from "./export.ts";
import { type Authored, Handle, joinNotes, type Post, parsed, readNote, readPost } from "./posts.ts";

export type Entry = { place: string; value: unknown } | { place: string; problem: string };

/** Reads the values of a JSON, JSONL or parquet file. */
export type ReadEntries = (path: string, size: number) => AsyncIterable<Entry>;

const HEAD_BYTES = 4096;

const rows = z.array(z.unknown()).default([]);
const Combined = z.object({
  account: z.tuple([z.object({ account: z.object({ username: Handle }) })]),
  tweets: rows,
  "community-tweet": rows,
  "note-tweet": rows,
});
const Author = z.object({ username: Handle });

async function* csvEntries(path: string): AsyncGenerator<Entry> {
  // The header may have a title above it, and shows the delimiter. A guess from the posts' own text goes wrong.
  const head = (await text(createReadStream(path, { end: HEAD_BYTES }))).split(/\r\n?|\n/);
  const header = head.findIndex((line) => /full_text/i.test(line));
  if (header < 0) throw new UserError("no header with username, created_at and full_text: add it, and save as UTF-8");
  const parser = parse({
    bom: true,
    info: true,
    from_line: header + 1,
    delimiter: /[,;\t|]/.exec(head[header] ?? "")?.[0],
    record_delimiter: ["\r\n", "\n", "\r"],
    relax_quotes: true,
    relax_column_count_less: true,
    trim: true,
    skip_empty_lines: true,
    skip_records_with_empty_values: true,
    columns: (names: string[]) => names.map((name) => name.trim().toLowerCase()),
  });
  for await (const { record, info } of pipeline(createReadStream(path), parser, () => {})) {
    yield { place: `line ${info.lines}`, value: record };
  }
}

async function* entriesOf(path: string, readEntries: ReadEntries): AsyncGenerator<Entry> {
  const stats = await stat(path).catch(() => Promise.reject(new UserError("no such file or folder")));
  if (stats.isDirectory() || /\.zip$/i.test(path)) yield { place: "", value: await readExport(path, stats.isFile()) };
  else if (/\.js$/i.test(path)) throw new UserError("one file of an export: give the export's zip or folder");
  else yield* /\.[ct]sv$/i.test(path) ? csvEntries(path) : readEntries(path, stats.size);
}

/** Everyone's posts in one export or file. What cannot be read is named in `problems`, and the rest is kept. */
export async function readArchive(
  path: string,
  readEntries: ReadEntries,
  signal?: AbortSignal,
): Promise<{ people: Authored[]; problems: string[] }> {
  const people = new Map<string, Post[]>();
  const problems: string[] = [];
  const note = (place: string, problem: string): void => void problems.push(place ? `${place}: ${problem}` : problem);
  const attempt = <T>(place: string, read: () => T): T[] => {
    try {
      return [read()];
    } catch (error) {
      note(place, messageOf(error));
      return [];
    }
  };
  const add = (handle: string, posts: Post[]): void => {
    const known = people.get(handle) ?? [];
    for (const post of posts) known.push(post);
    if (known.length > 0) people.set(handle, known);
  };
  const take = (value: unknown): void => {
    if (!Object.hasOwn(Object(value), "account")) {
      add(parsed(Author, value).username, [readPost(value)]);
      return;
    }
    const archive = parsed(Combined, value);
    const list = (key: Exclude<keyof typeof archive, "account">, inner: string, read: typeof readPost): Post[] =>
      archive[key].flatMap((row, index) => attempt(`${key} ${index + 1}`, () => read(Object(row)[inner] ?? row)));
    const posts = list("tweets", "tweet", readPost).concat(list("community-tweet", "tweet", readPost));
    add(archive.account[0].account.username, joinNotes(posts, list("note-tweet", "noteTweet", readNote)));
  };
  try {
    for await (const entry of entriesOf(path, readEntries)) {
      signal?.throwIfAborted();
      if ("problem" in entry) note(entry.place, entry.problem);
      else attempt(entry.place, () => take(entry.value));
    }
  } catch (error) {
    signal?.throwIfAborted();
    note("", messageOf(error));
  }
  if (people.size === 0 && problems.length === 0) note("", "holds no posts");
  return { people: [...people].map(([handle, posts]) => ({ handle, posts })), problems };
}
