import { assetPath, UserError } from "@tasteloop/core";
import { sql } from "drizzle-orm";
import { type MigrationMeta, readMigrationFiles } from "drizzle-orm/migrator";
import { type Db, rowsOf } from "./database.ts";

export type Migration = MigrationMeta;

/** Drizzle's own record, so that its tools agree on what has been applied. */
export const LEDGER = sql`drizzle.__drizzle_migrations`;

export function shippedMigrations(): Migration[] {
  return readMigrationFiles({ migrationsFolder: assetPath("packages/store/migrations") });
}

/** A migration is known by the time at which it was written. */
export function areKnown(stamps: readonly number[], migrations: readonly Migration[]): boolean {
  return stamps.every((stamp, index) => stamp === migrations[index]?.folderMillis);
}

/** The first of `migrations`, as far as this database has had them. One that has had others is refused. */
export async function appliedOf(db: Db, migrations: readonly Migration[]): Promise<Migration[]> {
  // Unlike to_regclass, a query is sure to see a table that another process made while this one waited for the lock.
  const [ledger] = await rowsOf(
    db,
    sql`select from pg_tables where schemaname = 'drizzle' and tablename = '__drizzle_migrations'`,
  );
  const rows = ledger
    ? await rowsOf<{ stamp: string }>(db, sql`select created_at as stamp from ${LEDGER} order by id`)
    : [];
  const stamps = rows.map(({ stamp }) => Number(stamp));
  if (areKnown(stamps, migrations)) return migrations.slice(0, stamps.length);
  throw new UserError(
    "This database was written by a newer version of Tasteloop, or by another program. Upgrade Tasteloop, or use another database. Nothing was changed.",
  );
}

/** Keeps other processes from changing the schema until this transaction ends. */
export async function lockSchema(tx: Db): Promise<void> {
  await tx.execute(sql`select pg_advisory_xact_lock(hashtext('tasteloop migrations'))`);
}

/** Applies what is missing, inside the caller's transaction. */
export async function applyMigrations(tx: Db, migrations: readonly Migration[]): Promise<void> {
  await lockSchema(tx);
  const { length } = await appliedOf(tx, migrations);
  if (length === 0) {
    await tx.execute(sql`create schema if not exists drizzle`);
    await tx.execute(
      sql`create table if not exists ${LEDGER} (id serial primary key, hash text not null, created_at bigint)`,
    );
  }
  for (const { sql: statements, hash, folderMillis } of migrations.slice(length)) {
    for (const statement of statements) await tx.execute(sql.raw(statement));
    await tx.execute(sql`insert into ${LEDGER} (hash, created_at) values (${hash}, ${folderMillis})`);
  }
}

/** Brings the schema up to date, wholly or not at all. When it is, nothing is written and no lock is waited for. */
export async function migrate(db: Db, migrations: readonly Migration[] = shippedMigrations()): Promise<void> {
  if ((await appliedOf(db, migrations)).length === migrations.length) return;
  await db.transaction((tx) => applyMigrations(tx, migrations), { isolationLevel: "read committed" });
}
