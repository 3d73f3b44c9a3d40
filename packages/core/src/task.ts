import { z } from "zod";
import { hashOf, unitOf } from "./ids.ts";

export const Split = z.enum(["train", "dev", "test"]);
export type Split = z.infer<typeof Split>;

export const Task = z.object({
  id: z.string(),
  /** What its own suite calls it, such as `django__django-13012`. */
  name: z.string(),
  /** Questions are scored by domain: `engineering`, `research`, `support`, or the user's own word. */
  domain: z.string(),
  instruction: z.string(),
});
export type Task = z.infer<typeof Task>;

/** Equal for one instruction under any name, line ending, spacing or Unicode form. */
export function fingerprintOf(instruction: string): string {
  return hashOf(instruction.normalize("NFC").trim().replace(/\s+/g, " "));
}

/** Names often come from file names, whose accents macOS may store decomposed. */
export function plainName(name: string): string {
  return name.normalize("NFC").trim();
}

export function createTask(task: Omit<Task, "id">): Task {
  const name = plainName(task.name);
  return { id: hashOf(name, fingerprintOf(task.instruction)), ...task, name };
}

/** 60% train, 15% dev, 25% test. Changing this moves tasks between splits, so it must never change. */
export function splitOf(fingerprint: string): Split {
  const unit = unitOf("split", fingerprint);
  if (unit < 0.6) return "train";
  return unit < 0.75 ? "dev" : "test";
}
