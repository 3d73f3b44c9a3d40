import { sql } from "drizzle-orm";
import { type Db, rowsOf } from "../database.ts";
import type { Migration } from "../migrations.ts";

export interface Table {
  name: string;
  columns: string[];
  /** Its columns of text or bytes, which decide a row's size. */
  long: string[];
}

/** They say who is running now, so a project with no other rows is still empty. */
const FLEETING = ["workers", "loop_state"];

export function quoted(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

export function listOf(names: readonly string[]): string {
  return names.map(quoted).join(", ");
}

export async function run(db: Db, ...statements: string[]): Promise<void> {
  for (const statement of statements) await db.execute(sql.raw(statement));
}

/** A server's limits are for queries that hang, not for a whole database passing through one transaction. */
export function liftTimeouts(tx: Db): Promise<void> {
  return run(tx, "set local statement_timeout = 0", "set local idle_in_transaction_session_timeout = 0");
}

/** The tables that these migrations have made. A server's database may hold other people's too. */
export async function tablesOf(db: Db, migrations: readonly Migration[]): Promise<Table[]> {
  const text = migrations.flatMap((migration) => migration.sql).join("");
  const made = [...text.matchAll(/(?:CREATE TABLE|RENAME TO) "(\w+)"/g)].map(([, name]) => name);
  return rowsOf<Table>(
    db,
    sql`select relname::text as name, array_agg(attname::text order by attnum) as columns,
          coalesce(array_agg(attname::text) filter (where atttypid in ('text'::regtype, 'bytea'::regtype)), '{}') as long
        from pg_class join pg_attribute on attrelid = pg_class.oid
        where relnamespace = 'public'::regnamespace and relkind = 'r' and relname in ${made}
          and attnum > 0 and not attisdropped and attgenerated = ''
        group by relname order by relname`,
  );
}

export async function holdsData(db: Db, tables: readonly Table[]): Promise<boolean> {
  const lasting = tables.filter(({ name }) => !FLEETING.includes(name));
  const any = lasting.map(({ name }) => `exists (select from ${quoted(name)})`).join(" or ");
  return (await rowsOf(db, sql.raw(`select where ${any}`))).length > 0;
}

/** The last value that each of these tables' sequences gave out, or null when it has given none. */
export async function sequencesOf(db: Db, tables: readonly Table[]): Promise<Record<string, string | null>> {
  const rows = await rowsOf<{ name: string; value: string | null }>(
    db,
    sql`select counter.relname::text as name, pg_sequence_last_value(counter.oid)::text as value
        from pg_class counter
          join pg_depend on classid = 'pg_class'::regclass and objid = counter.oid and deptype in ('a', 'i')
          join pg_class owner on owner.oid = refobjid
        where counter.relkind = 'S' and owner.relnamespace = 'public'::regnamespace
          and owner.relname in ${tables.map(({ name }) => name)}`,
  );
  return Object.fromEntries(rows.map(({ name, value }) => [name, value]));
}

/** How to drop and add these tables' foreign keys and plain indexes, which are far faster to make after the rows. */
export function trimmingsOf(db: Db, tables: readonly Table[]): Promise<{ drop: string; add: string }[]> {
  const ours = sql`(select oid from pg_class
    where relnamespace = 'public'::regnamespace and relname in ${tables.map(({ name }) => name)})`;
  return rowsOf(
    db,
    sql`select format('drop index %s', indexrelid::regclass) as drop, pg_get_indexdef(indexrelid) as add
        from pg_index where indrelid in ${ours} and not indisunique
        union all
        select format('alter table %s drop constraint %I', conrelid::regclass, conname),
          format('alter table %s add constraint %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid))
        from pg_constraint where conrelid in ${ours} and contype = 'f'`,
  );
}
