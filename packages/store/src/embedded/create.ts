import { existsSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { assetPath } from "@tasteloop/core";
import { drizzle } from "drizzle-orm/pglite";
import { readArchive, unpackEntry } from "../archive.ts";
import { migrate } from "../migrations.ts";
import { syncFolder, syncToDisk } from "../sync.ts";

/** What `initialise` makes, packed by this package's build. Unpacking it takes a fraction of the time. */
export const TEMPLATE = assetPath("packages/store/dist/empty.tar.gz");

/** Closes a cluster so that it packs small: its log is one segment, nearly all zeros. */
export async function closeForPacking(client: PGlite): Promise<void> {
  await client.exec("select pg_switch_wal()");
  await client.exec("checkpoint");
  await client.close();
}

export function openForPacking(dir: string): Promise<PGlite> {
  return PGlite.create(dir, { startParams: [...PGlite.defaultStartParams, "-c", "wal_recycle=off"] });
}

/** Makes a cluster with the current schema. The templates for other databases are two thirds of its files. */
export async function initialise(dir: string): Promise<void> {
  const client = await openForPacking(dir);
  await migrate(drizzle(client));
  await client.exec("update pg_database set datistemplate = false");
  for (const name of ["template0", "template1"]) await client.exec(`drop database ${name}`);
  await closeForPacking(client);
}

/** A kill or a full disk while the cluster is being made would leave one that never opens, so it is made aside. */
export async function create(dir: string): Promise<void> {
  const draft = `${dir}.new`;
  const clear = (): Promise<void> => rm(draft, { recursive: true, force: true });
  await clear();
  try {
    if (existsSync(TEMPLATE)) for await (const entry of readArchive(TEMPLATE)) await unpackEntry(entry, draft);
    else await initialise(draft);
    await syncFolder(draft);
    await rename(draft, dir);
  } finally {
    await clear();
  }
  await syncToDisk(dirname(dir));
}
