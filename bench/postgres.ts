import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createCluster, stopServer } from "../test/support/postgres.ts";

export { hasPostgres } from "../test/support/postgres.ts";

/** Does some work with a new server. */
export async function withPostgres<T>(work: (url: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), "tasteloop-bench-postgres-"));
  try {
    const { url, start } = await createCluster(folder);
    const server = await start();
    return await work(url).finally(() => stopServer(server));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
