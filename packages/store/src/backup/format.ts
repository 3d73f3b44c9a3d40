import { stat } from "node:fs/promises";
import { messageOf, UserError } from "@tasteloop/core";
import { z } from "zod";
import { type Entry, readArchive } from "../archive.ts";
import { areKnown, shippedMigrations } from "../migrations.ts";

// A backup is a .tar.gz of a manifest, then each table's rows in pieces, then the adapters' files, then an end mark.
// It holds no SQL: the schema comes from the migrations of the version that restores it.

export const MANIFEST = "tasteloop-backup.json";
export const END = "end";
export const FORMAT = 1;
/** A piece of a table: whole rows in COPY's binary format, which is the same on both engines. */
export const PIECE = /^tables\/(\w+)\/\d+\.copy$/;
export const ADAPTER = /^students\/\w+$/;
/** A file of a student's adapter, named from the state folder. No part of it may lead elsewhere. */
const ADAPTER_FILE = /^(students\/\w+)(?:\/(?!\.\.?(?:\/|$))[^/\\\0]+)*\/?$/;

/** PostgreSQL's limit on one value. */
const MOST_PIECE_BYTES = 2 ** 30;
const MOST_MANIFEST_BYTES = 2 ** 20;

const Manifest = z.object({
  format: z.literal(FORMAT),
  /** Of Tasteloop. */
  version: z.string(),
  createdAt: z.string(),
  migrations: z.array(z.number()).min(1),
  tables: z.array(z.object({ name: z.string(), columns: z.array(z.string()), rows: z.int(), pieces: z.int() })),
  sequences: z.record(z.string(), z.string().regex(/^\d+$/).nullable()),
  /** The adapters' folders. */
  folders: z.array(z.string().regex(ADAPTER)),
});
export type Manifest = z.infer<typeof Manifest>;

export async function contentOf({ name, size, body }: Entry, most: number = MOST_PIECE_BYTES): Promise<Buffer> {
  if (size > most) throw new Error(`${name} is too large`);
  const chunks: Uint8Array[] = [];
  for await (const chunk of body) chunks.push(chunk);
  return Buffer.concat(chunks);
}

function damaged(file: string, error: unknown): Error {
  if (error instanceof UserError) return error;
  if (error instanceof Error && "syscall" in error) return new UserError(`Cannot read ${file}: ${error.message}.`);
  const cause = error instanceof z.ZodError ? "its manifest cannot be read" : messageOf(error);
  return new UserError(`${file} is damaged, cut short, or not a Tasteloop backup (${cause}). Use another copy of it.`);
}

async function manifestOf(file: string, entry: Entry): Promise<Manifest> {
  if (entry.name !== MANIFEST) throw new Error("it does not start with a manifest");
  const json = JSON.parse((await contentOf(entry, MOST_MANIFEST_BYTES)).toString());
  const manifest = json?.format > FORMAT ? null : Manifest.parse(json);
  if (manifest && areKnown(manifest.migrations, shippedMigrations())) return manifest;
  throw new UserError(`${file} was written by a newer version of Tasteloop. Upgrade Tasteloop to restore it.`);
}

/** Reads no further than it must. */
export async function readManifest(file: string): Promise<Manifest> {
  const stats = await stat(file).catch(() => null);
  if (!stats?.isFile()) throw new UserError(`There is no file ${file}. Give one that \`tasteloop backup\` wrote.`);
  try {
    for await (const entry of readArchive(file)) return await manifestOf(file, entry);
    throw new Error("it is empty");
  } catch (error) {
    throw damaged(file, error);
  }
}

/** The pieces and files. Only when this has ended are they known to be whole and all there. */
export async function* contentsOf(file: string, { tables, folders }: Manifest): AsyncGenerator<Entry> {
  const due = new Map(tables.map(({ name, pieces }) => [name, pieces]));
  let last = "";
  for await (const entry of readArchive(file)) {
    last = entry.name;
    if (last === MANIFEST || last === END) continue;
    const table = PIECE.exec(last)?.[1] ?? "";
    if (due.has(table)) due.set(table, (due.get(table) ?? 0) - 1);
    else if (!folders.includes(ADAPTER_FILE.exec(last)?.[1] ?? ""))
      throw new Error("it holds a file that it should not");
    yield entry;
  }
  if (last !== END || [...due.values()].some((left) => left !== 0)) throw new Error("parts of it are missing");
}

/** Reads a backup to its end, and says so if it is damaged. */
export async function checkBackup(file: string, signal: AbortSignal): Promise<Manifest> {
  const manifest = await readManifest(file);
  try {
    for await (const _ of contentsOf(file, manifest)) signal.throwIfAborted();
  } catch (error) {
    signal.throwIfAborted();
    throw damaged(file, error);
  }
  return manifest;
}
