import { DEFAULT_SCHEMA, runMigrations } from "bullmq";
import pg from "pg";

/** Connections for BullMQ, whose tables lie beside the store's in a schema of their own. */
export async function openQueuePool(connectionString: string, max: number): Promise<pg.Pool> {
  const options = `-c search_path=${DEFAULT_SCHEMA}`;
  const pool = new pg.Pool({ connectionString, max, options, keepAlive: true, connectionTimeoutMillis: 10_000 });
  // A lost connection fails the query that uses it. Unheard, its event would end the process too.
  pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
  try {
    const client = await pool.connect();
    await runMigrations(client, DEFAULT_SCHEMA).finally(() => client.release());
    return pool;
  } catch (error) {
    await pool.end();
    throw error;
  }
}
