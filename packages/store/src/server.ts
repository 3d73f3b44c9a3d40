import { messageOf, UserError } from "@tasteloop/core";
import { drizzle } from "drizzle-orm/postgres-js";
import { migrate } from "drizzle-orm/postgres-js/migrator";
import postgres from "postgres";
import { MIGRATIONS, type Store, type Unlock } from "./database.ts";

const OPTIONS = { onnotice: (): void => {}, connect_timeout: 10 };

/** A connection for a session lock. It must not be recycled while the lock is held. */
function lockConnection(url: string): postgres.Sql {
  return postgres(url, { ...OPTIONS, max: 1, max_lifetime: null });
}

async function migrateAlone(url: string): Promise<void> {
  const sql = lockConnection(url);
  try {
    await sql`select pg_advisory_lock(hashtext('tasteloop migrations'))`.catch((error: unknown) => {
      const cause = error instanceof AggregateError ? error.errors[0] : error;
      throw new UserError(
        `Cannot connect to PostgreSQL: ${messageOf(cause)}. Check TASTELOOP_DATABASE_URL, or unset it to use the embedded database.`,
      );
    });
    await migrate(drizzle(sql), MIGRATIONS);
  } finally {
    await sql.end();
  }
}

export async function openServer(url: string): Promise<Store> {
  if (!/^postgres(ql)?:\/\//.test(url) || !URL.canParse(url)) {
    throw new UserError("TASTELOOP_DATABASE_URL must look like postgres://user:password@host:5432/database.");
  }
  await migrateAlone(url);
  const pool = postgres(url, OPTIONS);
  return {
    db: drizzle(pool),
    async tryLock(name: string): Promise<Unlock | null> {
      const sql = lockConnection(url);
      const [row] = await sql`select pg_try_advisory_lock(hashtext(${`tasteloop ${name}`})) as taken`;
      if (!row?.taken) return sql.end().then(() => null);
      return async (): Promise<void> => {
        // Closing frees the lock too, but only a moment later. A lost connection has freed it already.
        await sql`select pg_advisory_unlock_all()`.catch(() => {});
        await sql.end();
      };
    },
    tidy: (): Promise<void> => Promise.resolve(),
    close: (): Promise<void> => pool.end({ timeout: 5 }),
  };
}
