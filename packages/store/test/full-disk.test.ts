import { randomBytes } from "node:crypto";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "@tasteloop/core";
import { type Db, openStore } from "@tasteloop/store";
import { loadBlob, saveBlob } from "@tasteloop/store/blobs";
import { listRounds, openRound } from "@tasteloop/store/rounds";
import { sql } from "drizzle-orm";
import { describe, expect, it, vi } from "vitest";
import { noCluster, ownCluster } from "../../../test/support/cluster.ts";
import { migrate } from "../src/migrations.ts";
import { rowsIn, withStore } from "./contents.ts";
import { laterMigrations } from "./later-migration.ts";
import { noSmallDisk, smallDisk } from "./small-disk.ts";

const FULL = /disk .*is full.*Free some space/;
const GROWTH = "insert into replies select n, repeat('x', 1000) from generate_series(1, 4000) n";

const failureOf = (work: Promise<unknown>) => work.then(() => "It succeeded.", messageOf);

async function losesNoRowToAMigration(db: Db, disk: ReturnType<typeof smallDisk>) {
  await openRound(db);
  const before = await rowsIn(db);
  disk.leave(1);
  expect(await failureOf(migrate(db, laterMigrations(GROWTH)))).toMatch(FULL);
  expect(await rowsIn(db)).toEqual(before);
  disk.free();
  await migrate(db, laterMigrations(GROWTH));
  expect(await listRounds(db)).toMatchObject([{ error: "migrated" }]);
}

describe.skipIf(noSmallDisk)("on a full disk", () => {
  it("the embedded database is not made, nor migrated, until there is space", async () => {
    const disk = smallDisk();
    const dir = join(disk.dir, "db");
    disk.leave(5);
    expect(await failureOf(openStore({ dir }))).toMatch(FULL);
    expect(readdirSync(disk.dir)).toEqual([]);
    disk.free();
    await withStore({ dir }, (db) => losesNoRowToAMigration(db, disk));
  });

  it.skipIf(noCluster)("a server is not migrated until there is space", async () => {
    const disk = smallDisk();
    vi.stubEnv("TMPDIR", disk.dir);
    const { url } = await ownCluster().finally(vi.unstubAllEnvs);
    await withStore({ url }, (db) => losesNoRowToAMigration(db, disk));
  });

  it("a panic over the embedded database's log loses no commit, and the same process goes on when there is space", async () => {
    const disk = smallDisk();
    const dir = join(disk.dir, "db");
    const content = randomBytes(2 ** 20);
    let saved = 0;
    await withStore({ dir }, async (db) => {
      // Rows fit, but a second segment of the log does not.
      await db.execute(sql`select pg_logical_emit_message(false, '', repeat('x', 13000000))`);
      disk.leave(8);
      const fill = async () => {
        for (; saved < 20; saved++) await saveBlob(db, `${saved}`, content);
      };
      await expect(fill()).rejects.toMatchObject({
        cause: { code: "ENOSPC", message: expect.stringContaining("pg_wal") },
      });
      expect(saved).toBeGreaterThan(0);
      disk.leave(0);
      expect(await failureOf(saveBlob(db, "more", content))).toMatch(FULL);
      disk.free();
      await saveBlob(db, "more", content);
    });
    await withStore({ dir }, async (db) => {
      for (const key of [...Array(saved).keys(), "more"])
        expect(content.equals(await loadBlob(db, `${key}`))).toBe(true);
      expect(await loadBlob(db, `${saved}`)).toBeNull();
    });
  });
});
