import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { openStore } from "@tasteloop/store";
import postgres from "postgres";
import { onTestFinished } from "vitest";
import { lacks } from "./needs.ts";
import { scratchDir } from "./scratch.ts";

const SERVER = process.env.TASTELOOP_TEST_DATABASE_URL ?? "";

export const noPostgres = lacks("a PostgreSQL server in TASTELOOP_TEST_DATABASE_URL", SERVER);

/** The URL of an empty database that is dropped after the test. */
export async function postgresUrl() {
  const name = `test_${randomUUID().replaceAll("-", "")}`;
  const sql = postgres(SERVER, { max: 1 });
  await sql`create database ${sql(name)}`;
  onTestFinished(async () => {
    await sql`drop database ${sql(name)} with (force)`;
    await sql.end();
  });
  return Object.assign(new URL(SERVER), { pathname: name }).href;
}

export type Engine = "PGlite" | "PostgreSQL";

/** An empty store that is closed after the test. */
export async function testStore(engine: Engine = noPostgres ? "PGlite" : "PostgreSQL") {
  const store = await openStore(engine === "PGlite" ? { dir: join(scratchDir(), "db") } : { url: await postgresUrl() });
  onTestFinished(() => store.close());
  return store;
}

/** For `describe.each(engines)("$engine", ({ engine, skip }) => it.skipIf(skip)(...))`. */
export const engines: { engine: Engine; skip: boolean }[] = [
  { engine: "PGlite", skip: false },
  { engine: "PostgreSQL", skip: noPostgres },
];
