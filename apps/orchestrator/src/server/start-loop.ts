import { isTRPCClientError } from "@trpc/client";
import type { AppRouter } from "../router/index.ts";
import { type Api, followJob } from "./client.ts";

export type LoopKind = "run" | "demo";

/**
 * Follows a loop on a page's behalf, so that it lasts as long as the server and not as the request.
 * Answers at the first sign of progress. A later failure is kept in the database, where the page reads it.
 */
export function startLoop(api: Api, kind: LoopKind, input: { rounds?: number }): Promise<Response> {
  return new Promise((answer) => {
    const started = (): void => answer(new Response(null, { status: 202 }));
    followJob(api.rounds[kind].mutate(input), started).then(started, (error: Error) => {
      const status = (isTRPCClientError<AppRouter>(error) && error.data?.httpStatus) || 500;
      answer(new Response(error.message, { status: status === 500 ? 409 : status }));
    });
  });
}
