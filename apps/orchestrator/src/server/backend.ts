import type { Store } from "@tasteloop/store";
import { fetchRequestHandler } from "@trpc/server/adapters/fetch";
import { appRouter } from "../router/index.ts";
import type { Caller } from "./access.ts";
import { encodeRepliesQuickly } from "./quick-encoding.ts";

export const API_PATH = "/trpc";

/** Something that answers the router's requests. */
export interface Backend {
  fetch(request: Request, caller: Caller): Promise<Response>;
  /** Waits for the work under way, then lets go of the database. */
  close(): Promise<void>;
}

export interface LocalBackend extends Backend {
  /** `env` is that of the process which sent the request on. */
  fetch(request: Request, caller: Caller, env?: NodeJS.ProcessEnv): Promise<Response>;
  hold(work: Promise<unknown>): void;
  idle(): Promise<void>;
}

/** The router in this process, on an open store. */
export function localBackend(dir: string, store: Store): LocalBackend {
  encodeRepliesQuickly();
  const underWay = new Set<Promise<unknown>>();
  const hold = (work: Promise<unknown>): void => {
    const settled: Promise<boolean> = Promise.allSettled([work]).then(() => underWay.delete(settled));
    underWay.add(settled);
  };
  const idle = async (): Promise<void> => {
    while (underWay.size > 0) await Promise.all(underWay);
  };
  return {
    hold,
    idle,
    fetch: (req: Request, caller: Caller, env?: NodeJS.ProcessEnv): Promise<Response> =>
      fetchRequestHandler({
        endpoint: API_PATH,
        req,
        router: appRouter,
        createContext: () => ({ dir, store, env, caller, hold }),
      }),
    close: (): Promise<void> => idle().then(() => store.close()),
  };
}
