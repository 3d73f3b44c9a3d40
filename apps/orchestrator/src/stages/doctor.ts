import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { findEngine, loadTasks } from "@tasteloop/agent";
import { messageOf, UserError } from "@tasteloop/core";
import { ensurePython } from "@tasteloop/trainer";
import type { Job } from "../job.ts";
import { modelFor } from "../model-pool.ts";

export interface Check {
  name: string;
  ok: boolean;
  detail: string;
}

async function checkTasks({ dir, config }: Job): Promise<string> {
  const folder = resolve(dir, config.tasks);
  if (!existsSync(folder)) return `none at ${config.tasks}; only imported runs will be mined`;
  const { tasks, skipped } = await loadTasks(folder);
  if (skipped.length > 0) throw new UserError(skipped.map(({ path, reason }) => `${path}: ${reason}`).join("\n      "));
  const contained = tasks.filter(({ sandbox }) => sandbox === "container").length;
  if (contained > 0) await findEngine(config.rollout.containers);
  return `${tasks.length} can run, ${contained} of them in containers`;
}

async function checkModel(job: Job, name: string): Promise<string> {
  const model = await modelFor(job, name, "doctor");
  const messages = [{ role: "user" as const, text: "Say OK." }];
  await model.chat({ messages, maxTokens: 16, sample: randomUUID(), signal: job.signal });
  return "answers";
}

/** Tries each part for real. The settings and the database have passed already, or no job would have started. */
export async function doctor(job: Job): Promise<Check[]> {
  const checks: Check[] = [];
  const check = async (name: string, work: () => Promise<string>): Promise<boolean> => {
    job.signal.throwIfAborted();
    const result = await work().then(
      (detail) => ({ ok: true, detail }),
      (error: unknown) => ({ ok: false, detail: messageOf(error) }),
    );
    checks.push({ name, ...result });
    return result.ok;
  };
  await check("tasks", () => checkTasks(job));
  const hasPython = await check("Python", () => ensurePython(job));
  for (const name of new Set(Object.values(job.config.roles).flat())) {
    const isLocal = (job.config.models[name]?.provider ?? "local") === "local";
    if (hasPython || !isLocal) await check(`model ${name}`, () => checkModel(job, name));
  }
  return checks;
}
