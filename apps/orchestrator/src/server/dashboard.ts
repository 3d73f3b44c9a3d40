import { serveStatic } from "@hono/node-server/serve-static";
import { assetPath, UserError } from "@tasteloop/core";
import { Hono } from "hono";
import { secureHeaders } from "hono/secure-headers";
import { API_PATH, type Backend } from "./backend.ts";
import { LOOPBACK, listen } from "./listen.ts";

const DEFAULT_PORT = 4747;
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/;
const PAGES = assetPath("apps/dashboard/dist");

export interface Dashboard {
  url: string;
  close(): void;
}

function dashboardApp(backend: Backend): Hono {
  return new Hono()
    .use(async (c, next) => {
      // A foreign Host is another site's name pointed at this machine; a foreign Origin is another site's script.
      const host = c.req.header("host") ?? "";
      const origin = c.req.header("origin") ?? `http://${host}`;
      if (!LOOPBACK_HOST.test(host) || origin !== `http://${host}`) return c.text("Foreign Host or Origin.", 403);
      return next();
    })
    .use(
      secureHeaders({
        strictTransportSecurity: false,
        contentSecurityPolicy: { defaultSrc: ["'self'"], styleSrc: ["'self'", "'unsafe-inline'"] },
      }),
    )
    .all(`${API_PATH}/*`, (c) => backend.fetch(c.req.raw, "viewer"))
    .use(serveStatic({ root: PAGES }))
    .get("*", serveStatic({ root: PAGES, path: "index.html" }));
}

/** Serves the dashboard and the read-only API. With no port given, a free one stands in for a taken default. */
export async function serveDashboard(backend: Backend, wanted: number | undefined): Promise<Dashboard> {
  const { fetch } = dashboardApp(backend);
  const { server, port } = await listen(wanted ?? DEFAULT_PORT, fetch).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "EADDRINUSE") throw error;
    if (wanted !== undefined) throw new UserError(`Port ${wanted} is taken. Choose another with --port.`);
    return listen(0, fetch);
  });
  return { url: `http://${LOOPBACK}:${port}`, close: (): void => server.close().closeAllConnections() };
}
