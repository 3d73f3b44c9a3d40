import { allEnded, type Report, UserError } from "@tasteloop/core";
import { cutOffMessage, type Model, type Reply, RequestError } from "@tasteloop/models";
import pLimit from "p-limit";
import type { z } from "zod";

/** A model, and where its work is kept. */
export interface Asker {
  model: Model;
  /** Does the work once for these inputs. Null is a failure, and is not kept. */
  remember<T>(inputs: unknown[], work: () => Promise<T>): Promise<T>;
  signal: AbortSignal;
  report: Report;
}

export function chunksOf<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
    items.slice(index * size, (index + 1) * size),
  );
}

/** Works through batches with progress. After a failure none starts, and those under way end and are kept. */
export function inBatches<T, R>(
  { model, report }: Asker,
  message: string,
  batches: readonly T[][],
  work: (batch: T[]) => Promise<R>,
): Promise<R[]> {
  // A small model is sent a whole batch at once.
  const limit = pLimit(model.score ? 2 : Math.min(model.concurrency ?? 8, 8));
  const total = batches.flat().length;
  let done = 0;
  let failure: Promise<never> | undefined;
  const run = async (batch: T[]): Promise<R> => {
    await failure;
    const result = await work(batch).catch((error: unknown) => {
      failure ??= Promise.reject(error);
      return failure;
    });
    done += batch.length;
    report({ stage: "forecast", message, done, total });
    return result;
  };
  return allEnded(batches.map((batch) => limit(run, batch)));
}

/** Null when this one request fails, as on a refusal. A small model's reply is short by design, so its end is no fault. */
export async function askText(
  { model, signal }: Asker,
  text: string,
  maxTokens: number,
  sample?: string,
): Promise<string | null> {
  const reply: Reply | null = await model
    .chat({ messages: [{ role: "user", text }], maxTokens, sample, signal })
    .catch((error: unknown) => (error instanceof RequestError ? null : Promise.reject(error)));
  if (reply?.stop === "length" && !model.score) throw new UserError(cutOffMessage(model));
  return reply?.message.text.trim() || null;
}

/** Asks twice at most for a JSON object of this shape. */
export async function askJson<T>(asker: Asker, prompt: string, shape: z.ZodType<T>): Promise<T | null> {
  for (const sample of ["first", "second"]) {
    const text = (await askText(asker, prompt, 8000, sample)) ?? "";
    const { data } = shape.safeParse(parseOrNull(text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1)));
    if (data) return data;
  }
  return null;
}

export function parseOrNull(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}
