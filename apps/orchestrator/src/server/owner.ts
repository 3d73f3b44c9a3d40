import { randomBytes, timingSafeEqual } from "node:crypto";
import { closeSync, openSync } from "node:fs";
import { readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { openStore } from "@tasteloop/store";
import { tryLock } from "fs-native-extensions";
import { stateDirOf } from "../project.ts";
import type { Role } from "../router/trpc.ts";
import { type Backend, localBackend } from "./backend.ts";
import { LOOPBACK, listen } from "./listen.ts";

// The embedded database has one owner process. Other commands in the folder send their requests to its router.

interface Address {
  port: number;
  token: string;
}

const TOKEN_HEADER = "x-tasteloop-token";
const ROLE_HEADER = "x-tasteloop-role";

function addressFile(dir: string): string {
  return join(stateDirOf(dir), "owner.json");
}

function carries(request: Request, token: string): boolean {
  const given = Buffer.from(request.headers.get(TOKEN_HEADER) ?? "");
  return given.length === token.length && timingSafeEqual(given, Buffer.from(token));
}

async function own(dir: string, release: () => void): Promise<Backend> {
  const file = addressFile(dir);
  await rm(file, { force: true });
  const local = localBackend(dir, await openStore({ dir: join(stateDirOf(dir), "db") }));
  const token = randomBytes(32).toString("hex");
  const { server, port } = await listen(0, (request) =>
    carries(request, token)
      ? local.fetch(request, request.headers.get(ROLE_HEADER) === "admin" ? "admin" : "viewer")
      : new Response("Wrong token.", { status: 401 }),
  );
  server.on("request", (_, response) => {
    // With a connection to each request, a guest learns that the owner has left before it sends anything.
    response.setHeader("connection", "close");
    local.hold(new Promise((resolve) => response.once("close", resolve)));
  });
  await writeFile(`${file}.new`, JSON.stringify({ port, token } satisfies Address), { mode: 0o600 });
  await rename(`${file}.new`, file);
  return {
    fetch: local.fetch,
    async close(): Promise<void> {
      await local.idle();
      await rm(file, { force: true });
      await new Promise((resolve) => server.close(resolve));
      await local.close();
      release();
    },
  };
}

/** Null when another process is the owner. The system frees the lock when its holder dies, even by SIGKILL. */
export async function tryToOwn(dir: string): Promise<Backend | null> {
  const lock = openSync(join(stateDirOf(dir), "owner.lock"), "a+");
  const release = (): void => closeSync(lock);
  if (!tryLock(lock)) {
    release();
    return null;
  }
  return own(dir, release).catch((error: unknown) => {
    release();
    throw error;
  });
}

/** Null when the request was not taken, because the owner is still starting or has just left. */
export async function askOwner(dir: string, request: Request, role: Role): Promise<Response | null> {
  try {
    const { port, token }: Address = JSON.parse(await readFile(addressFile(dir), "utf8"));
    const { pathname, search } = new URL(request.url);
    const passed = [...request.headers].filter(([name]) => name === "content-type" || name === "trpc-accept");
    const response = await fetch(`http://${LOOPBACK}:${port}${pathname}${search}`, {
      method: request.method,
      headers: [...passed, [TOKEN_HEADER, token], [ROLE_HEADER, role]],
      body: request.body && (await request.clone().arrayBuffer()),
      signal: request.signal,
    });
    return new Response(response.body, {
      status: response.status,
      headers: { "content-type": response.headers.get("content-type") ?? "text/plain" },
    });
  } catch (error) {
    const { code, cause } = error as NodeJS.ErrnoException & { cause?: NodeJS.ErrnoException };
    if (code === "ENOENT" || cause?.code === "ECONNREFUSED") return null;
    throw error;
  }
}
