import type { Report } from "@tasteloop/core";
import { createTRPCClient, httpBatchStreamLink, type TRPCClient } from "@trpc/client";
import type { AppRouter } from "../router/index.ts";
import type { JobEvent } from "../router/trpc.ts";
import type { Caller } from "./access.ts";
import { API_PATH, type Backend } from "./backend.ts";

export type Api = TRPCClient<AppRouter>;

/** A client for a caller, or for the command line at one of its two levels. */
export function createApi(backend: Backend, who: Caller | "admin" | "viewer", signal: AbortSignal): Api {
  const caller: Caller = typeof who === "string" ? { role: who === "admin" ? "command" : who, name: null } : who;
  const link = httpBatchStreamLink({
    url: `http://localhost${API_PATH}`,
    fetch: (url, init) => backend.fetch(new Request(url, { ...(init as RequestInit), signal }), caller),
  });
  return createTRPCClient<AppRouter>({ links: [link] });
}

export type JobStream<T> = Promise<AsyncIterable<JobEvent<T>>>;

/** Passes on a job's progress and gives its result. */
export async function followJob<T>(stream: JobStream<T>, report: Report): Promise<T> {
  for await (const event of await stream) {
    if ("result" in event) return event.result;
    report(event.progress);
  }
  throw new Error("The job ended without a result.");
}
