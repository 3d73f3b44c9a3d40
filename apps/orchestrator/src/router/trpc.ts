import { EventEmitter, on } from "node:events";
import { type Progress, UserError } from "@tasteloop/core";
import { initTRPC, TRPCError } from "@trpc/server";
import { ZodError } from "zod";
import type { Job } from "../job.ts";
import type { Project } from "../project.ts";

export type Role = "viewer" | "admin";

export interface Context extends Project {
  role: Role;
  /** Keeps the database open until this work has settled, even when its caller has gone. */
  hold(work: Promise<unknown>): void;
}

const t = initTRPC.context<Context>().create({
  isDev: false,
  // A stage can be silent for longer than an HTTP client waits.
  jsonl: { pingMs: 10_000 },
  errorFormatter({ shape, error: { cause }, ctx }) {
    if (cause instanceof ZodError && shape.data.code === "BAD_REQUEST") {
      const message = cause.issues.map((issue) => `${issue.path.join(".")}: ${issue.message}`).join("; ");
      return { ...shape, message, data: { ...shape.data, trace: undefined } };
    }
    const trace = ctx?.role === "admin" && !(cause instanceof UserError) ? cause?.stack : undefined;
    return { ...shape, data: { ...shape.data, trace } };
  },
});

export const router = t.router;

/** Reads only. The dashboard may call these. */
export const viewer = t.procedure;

/** Anything that changes the project, spends money or touches files. */
export const admin = t.procedure.use(({ ctx, next }) => {
  if (ctx.role !== "admin") throw new TRPCError({ code: "FORBIDDEN", message: "This needs the admin role." });
  return next();
});

export type JobEvent<T> = { progress: Progress } | { result: T };

/** Runs a job for a procedure: streams its progress, then its result. The job is aborted when the caller leaves. */
export async function* streamJob<T>(
  { ctx, signal = new AbortController().signal }: { ctx: Context; signal?: AbortSignal | undefined },
  work: (job: Job) => Promise<T>,
): AsyncGenerator<JobEvent<T>> {
  const { runJob } = await import("../job.ts");
  const events = new EventEmitter();
  const lines = on(events, "progress", { close: ["end"] });
  const report = (progress: Progress): void => void events.emit("progress", progress);
  const result = runJob(ctx, { signal, report }, work);
  ctx.hold(Promise.allSettled([result]).then(() => events.emit("end")));
  for await (const [progress] of lines) yield { progress };
  yield { result: await result };
}
