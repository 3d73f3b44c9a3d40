import { existsSync } from "node:fs";
import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { messageOf, UserError } from "@tasteloop/core";
import { openPromise } from "yauzl";

/** The only files that are opened. Direct messages, likes, circle posts and deleted posts are not among them. */
const WANTED = /(?:^|\/)(account|tweets?|community-tweet|note-tweet)(?:-part\d+)?\.js$/;
const MAX_PART_BYTES = 400 * 2 ** 20;

interface Part {
  name: string;
  size: number;
  read(): Promise<Buffer>;
}

async function* zipParts(path: string): AsyncGenerator<Part> {
  const zip = await openPromise(path, { autoClose: false }).catch((error: unknown) => {
    throw new UserError(`not a whole ZIP file (${messageOf(error)})`);
  });
  try {
    for await (const entry of zip.eachEntry()) {
      const read = async (): Promise<Buffer> => buffer(await zip.openReadStreamPromise(entry));
      if (WANTED.test(entry.fileName)) yield { name: entry.fileName, size: entry.uncompressedSize, read };
    }
  } finally {
    zip.close();
  }
}

async function* folderParts(path: string): AsyncGenerator<Part> {
  const folder = existsSync(join(path, "data")) ? join(path, "data") : path;
  for (const name of (await readdir(folder)).filter((name) => WANTED.test(name))) {
    yield { name, size: (await stat(join(folder, name))).size, read: () => readFile(join(folder, name)) };
  }
}

async function rowsOf({ name, size, read }: Part): Promise<unknown[]> {
  if (size > MAX_PART_BYTES) throw new UserError(`${name} is over the limit of ${MAX_PART_BYTES / 2 ** 20} MiB`);
  try {
    const text = new TextDecoder().decode(await read());
    return JSON.parse(text.slice(text.indexOf("["), text.lastIndexOf("]") + 1));
  } catch {
    // The parser's own message quotes the file, which may hold an e-mail address.
    throw new UserError(`${name} is damaged or cut short: download the export again`);
  }
}

/** The official export, zipped or not, in the shape of Community Archive's combined JSON. */
export async function readExport(path: string, zipped: boolean): Promise<Record<string, unknown[]>> {
  const combined: Record<string, unknown[]> = {};
  for await (const part of zipped ? zipParts(path) : folderParts(path)) {
    const key = WANTED.exec(part.name)?.[1]?.replace(/^tweet$/, "tweets") ?? "";
    combined[key] = (combined[key] ?? []).concat(await rowsOf(part));
  }
  if (!combined.account)
    throw new UserError("no data/account.js here: give the export's zip or folder, or files of rows");
  if (combined.account.length > 1) throw new UserError("holds several exports: give them one by one");
  return combined;
}
