import { execFileSync } from "node:child_process";
import type { Report } from "@tasteloop/core";
import { ensurePython } from "./environment.ts";
import { hasGpu } from "./local-model.ts";
import { startPython } from "./python.ts";

export interface Session {
  ask<Result>(request: object): Promise<Result>;
  close(): Promise<void>;
}

export interface SessionOptions {
  processes?: number;
  report?: Report;
  signal?: AbortSignal;
}

function gpuCount(python: string): number {
  if (!hasGpu()) return 0;
  return Number(execFileSync(python, ["-c", "import torch; print(torch.cuda.device_count())"], { encoding: "utf8" }));
}

/** A Python process for one training run, or one for each GPU. It takes one request at a time. */
export async function openSession(model: string, { processes, report, signal }: SessionOptions): Promise<Session> {
  const interpreter = await ensurePython({ report, signal });
  signal?.throwIfAborted();
  const count = processes ?? gpuCount(interpreter);
  const launcher = count > 1 ? ["-m", "torch.distributed.run", "--standalone", `--nproc-per-node=${count}`] : [];
  let answer: (result: unknown) => void = () => {};
  const python = startPython(interpreter, [...launcher, "-m", "tasteloop_trainer", "session", model], (line) => {
    if (line.progress) report?.({ stage: "train", ...line.progress });
    else answer(line.result);
  });
  signal?.addEventListener("abort", python.stop);
  return {
    ask: <Result>(request: object): Promise<Result> =>
      new Promise((resolve, reject) => {
        answer = (result: unknown): void => resolve(result as Result);
        python.ended.then((error) => reject(signal?.aborted ? signal.reason : error));
        python.send({ id: 0, ...request });
      }),
    async close(): Promise<void> {
      signal?.removeEventListener("abort", python.stop);
      python.stop();
      await python.ended;
    },
  };
}
