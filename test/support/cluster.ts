import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { lacks } from "./needs.ts";
import { scratchDir } from "./scratch.ts";

const INSTALLS = "/usr/lib/postgresql";

export const noCluster = lacks(`PostgreSQL's programs in ${INSTALLS}`, existsSync(INSTALLS));

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

function isRunning(pid: number) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

/** A PostgreSQL of the test's own, on its default settings, which the test may kill and start again. */
export async function ownCluster() {
  const bin = join(INSTALLS, `${Math.max(...readdirSync(INSTALLS).map(Number))}`, "bin");
  const cwd = scratchDir();
  // PostgreSQL refuses to run as root.
  const idOf = (flag: string) => Number(execFileSync("id", [flag, "postgres"], { encoding: "utf8" }));
  const user = process.getuid?.() === 0 ? { uid: idOf("-u"), gid: idOf("-g") } : undefined;
  if (user) chownSync(cwd, user.uid, user.gid);
  const options = { cwd, stdio: "ignore" as const, ...user };
  execFileSync(join(bin, "initdb"), ["-N", "-A", "trust", "-U", "postgres", "-E", "UTF8", "-D", "data"], options);
  const port = `${await freePort()}`;
  let server: ChildProcess | undefined;

  async function start() {
    server = spawn(join(bin, "postgres"), ["-D", "data", "-p", port, "-k", cwd, "-h", "127.0.0.1"], options);
    const probe = () => execFileSync(join(bin, "pg_isready"), ["-h", "127.0.0.1", "-p", port, "-U", "postgres"]);
    await vi.waitFor(probe, { timeout: 60_000, interval: 200 });
  }

  /** SIGKILL for the server and every process that it started, as in a crash of its host. */
  async function kill() {
    const pid = server?.pid;
    server = undefined;
    if (!pid || !isRunning(pid)) return;
    process.kill(pid, "SIGSTOP");
    const children = execFileSync("ps", ["-o", "pid=", "--ppid", `${pid}`], { encoding: "utf8" });
    const all = [...(children.match(/\d+/g) ?? []).map(Number), pid];
    for (const one of all) process.kill(one, "SIGKILL");
    await vi.waitUntil(() => !all.some(isRunning) && !existsSync(`/proc/${pid}`), { timeout: 30_000 });
  }

  onTestFinished(async () => {
    // Its own stop, unlike a kill, gives its shared memory back.
    if (server?.exitCode === null && server.kill("SIGQUIT")) await once(server, "exit");
  });
  await start();
  return { url: `postgres://postgres@127.0.0.1:${port}/postgres`, start, kill };
}
