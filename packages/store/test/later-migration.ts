import { shippedMigrations } from "../src/migrations.ts";

/** The migrations of a later version, whose new one rewrites every round and then does `more`. */
export function laterMigrations(...more: string[]) {
  const shipped = shippedMigrations();
  const sql = ['alter table rounds add column "later" text', "update rounds set error = 'migrated'", ...more];
  return [...shipped, { sql, bps: true, hash: "later", folderMillis: shipped.at(-1).folderMillis + 1 }];
}
