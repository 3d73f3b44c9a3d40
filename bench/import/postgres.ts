import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

const INSTALLS = "/usr/lib/postgresql";

export const hasPostgres: boolean = existsSync(INSTALLS);

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** Does some work with a new cluster of Debian's PostgreSQL, on its default settings. */
export async function withPostgres<T>(work: (url: string) => Promise<T>): Promise<T> {
  const bin = join(INSTALLS, `${Math.max(...readdirSync(INSTALLS).map(Number))}`, "bin");
  const cwd = mkdtempSync(join(tmpdir(), "tasteloop-bench-postgres-"));
  // PostgreSQL refuses to run as root.
  const asRoot = process.getuid?.() === 0;
  if (asRoot) execFileSync("chown", ["postgres", cwd]);
  const run = (name: string, ...args: string[]): void => {
    const [command = "", ...rest] = [...(asRoot ? ["runuser", "-u", "postgres", "--"] : []), join(bin, name), ...args];
    execFileSync(command, rest, { cwd, stdio: ["ignore", "ignore", 2] });
  };
  const port = await freePort();
  try {
    run("initdb", "-A", "trust", "-U", "postgres", "-E", "UTF8", "-D", "data");
    run("pg_ctl", "-D", "data", "-l", "log", "-o", `-p ${port} -k ${cwd} -c listen_addresses=127.0.0.1`, "start");
    return await work(`postgres://postgres@127.0.0.1:${port}/postgres`).finally(() =>
      run("pg_ctl", "-D", "data", "-m", "immediate", "stop"),
    );
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
