import { once } from "node:events";
import { createServer, type Server, type ServerOptions } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";

export const LOOPBACK = "127.0.0.1";

/** Serves `handle`, by default on loopback. Port 0 takes any free one. */
export async function listen(
  port: number,
  handle: (request: Request) => Response | Promise<Response>,
  host: string = LOOPBACK,
  options: ServerOptions = {},
): Promise<{ server: Server; port: number }> {
  const server = createServer(options, getRequestListener(handle, { overrideGlobalObjects: false }));
  await once(server.listen(port, host), "listening");
  return { server, port: (server.address() as AddressInfo).port };
}
