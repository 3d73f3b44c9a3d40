import { existsSync, fsyncSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { PGlite, types } from "@electric-sql/pglite";
import { drizzle } from "drizzle-orm/pglite";
import { migrate } from "drizzle-orm/pglite/migrator";
import { MIGRATIONS, type Store, type Unlock } from "./database.ts";

const START_PARAMS = [...PGlite.defaultStartParams.filter((param) => param !== "-F"), "-c", "wal_sync_method=fsync"];

/** A kill while the cluster is being made would leave one that never opens, so it is made aside and moved. */
async function create(dir: string): Promise<void> {
  const draft = `${dir}.new`;
  await rm(draft, { recursive: true, force: true });
  await (await PGlite.create(draft)).close();
  await rename(draft, dir);
}

/** PGlite's file system has no `fsync`. Without one, a power cut could lose commits or corrupt the cluster. */
function passSyncToDisk(client: PGlite): void {
  const { NODEFS } = client.Module as unknown as { NODEFS: { stream_ops: object } };
  Object.assign(NODEFS.stream_ops, {
    fsync({ nfd }: { nfd?: number }): number {
      if (nfd !== undefined) fsyncSync(nfd);
      return 0;
    },
  });
}

/** PGlite measures a string twice in JavaScript before sending it. Long text goes a fifth faster as bytes. */
function serializeText(value: unknown): string {
  const text = String(value);
  return text.length > 1000 ? (Buffer.from(text) as unknown as string) : text;
}

/** Opens PGlite in `dir`. The caller makes sure that no other process has it open. */
export async function openEmbedded(dir: string): Promise<Store> {
  if (!existsSync(dir)) await create(dir);
  const client = await PGlite.create(dir, { startParams: START_PARAMS, serializers: { [types.TEXT]: serializeText } });
  passSyncToDisk(client);
  const db = drizzle(client);
  await migrate(db, MIGRATIONS);
  const held = new Set<string>();
  return {
    db,
    async tryLock(name: string): Promise<Unlock | null> {
      if (held.has(name)) return null;
      held.add(name);
      return async (): Promise<void> => void held.delete(name);
    },
    // PGlite runs neither autovacuum nor a checkpointer.
    async tidy(): Promise<void> {
      const { rows } = await client.query<{ name: string }>(
        "select relid::regclass::text as name from pg_stat_user_tables where n_mod_since_analyze > 500 + n_live_tup / 10",
      );
      for (const { name } of rows) await client.exec(`vacuum (analyze) ${name}`);
      await client.exec("checkpoint");
    },
    close: (): Promise<void> => client.close(),
  };
}
