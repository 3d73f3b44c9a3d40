import type { Report } from "@tasteloop/core";
import { ensurePython } from "./environment.ts";
import { errorOf, type Line, type PythonProcess, startPython } from "./python.ts";

interface Worker {
  python: PythonProcess;
  pending: Map<number, (line: Line | Error) => void>;
}

const workers = new Map<string, Promise<Worker>>();
let lastId = 0;

async function start(model: string, report: Report | undefined): Promise<Worker> {
  const pending: Worker["pending"] = new Map();
  const python = startPython(await ensurePython({ report }), ["-m", "tasteloop_trainer", "serve", model], (line) => {
    if (line.progress) report?.({ stage: "setup", ...line.progress });
    if (line.id !== undefined) pending.get(line.id)?.(line);
  });
  python.hold(false);
  return { python, pending };
}

function workerFor(model: string, report: Report | undefined): Promise<Worker> {
  const known = workers.get(model);
  if (known) return known;
  const started = start(model, report);
  workers.set(model, started);
  const forget = (): void => {
    if (workers.get(model) === started) workers.delete(model);
  };
  started.then(async ({ python, pending }) => {
    const error = await python.ended;
    forget();
    for (const settle of pending.values()) settle(error ?? new Error("The local model was stopped."));
  }, forget);
  return started;
}

/** Sends a request to the one process that serves `model` and its adapters, starting it if need be. */
export function ask(
  model: string,
  request: object,
  { signal, report }: { signal?: AbortSignal; report?: Report },
): Promise<unknown> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const id = ++lastId;
    let worker: Worker | undefined;
    const settle = (line: Line | Error): void => {
      signal?.removeEventListener("abort", cancel);
      worker?.pending.delete(id);
      worker?.python.hold(worker.pending.size > 0);
      if (line instanceof Error) reject(line);
      else if (line.error !== undefined) reject(errorOf(line));
      else resolve(line.result);
    };
    const cancel = (): void => {
      worker?.python.send({ id, kind: "cancel" });
      reject(signal?.reason);
      settle({});
    };
    signal?.addEventListener("abort", cancel);
    workerFor(model, report).then((started) => {
      if (signal?.aborted) return;
      worker = started;
      worker.pending.set(id, settle);
      worker.python.hold(true);
      worker.python.send({ id, ...request });
    }, settle);
  });
}

/** Frees the memory of every local model that has no request in hand. Its next request starts it again. */
export async function stopIdleModels(): Promise<void> {
  for (const [model, started] of [...workers]) {
    const worker = await started.catch(() => undefined);
    if (!worker || worker.pending.size > 0) continue;
    workers.delete(model);
    worker.python.hold(true);
    worker.python.stop();
    await worker.python.ended;
  }
}
