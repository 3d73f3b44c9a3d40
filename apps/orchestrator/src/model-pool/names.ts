import { UserError } from "@tasteloop/core";
import type { HostedSettings } from "@tasteloop/models/settings";
import { currentStudent, findStudent, type Student } from "@tasteloop/store/students";
import type { LocalModelOptions } from "@tasteloop/trainer";
import type { Job } from "../job.ts";
import { adapterOf } from "../queue/adapters.ts";

/** What a name stands for. */
export interface Named {
  name: string;
  settings: HostedSettings | ({ provider: "local"; concurrency?: number } & LocalModelOptions);
}

/** A student runs where its base model is set to: on a server that holds the adapters, or else here. */
async function studentModel(job: Job, student: Student): Promise<Named> {
  const { id, base } = student;
  const bases = Object.values(job.config.models).filter(({ model }) => model === base);
  const server = bases.find((settings) => settings.provider === "openai" && settings.servesStudents);
  if (server?.provider === "openai") return { name: id, settings: { ...server, model: id } };
  const local = bases.find((settings) => settings.provider === "local");
  return { name: id, settings: { ...local, provider: "local", model: base, adapter: await adapterOf(job, student) } };
}

/** Knows the entries of `models`, `local`, `student` (the current one), and a student's id with or without `student:`. */
export async function resolveName(job: Job, name: string): Promise<Named> {
  const { models } = job.config;
  const settings = Object.hasOwn(models, name) ? models[name] : undefined;
  if (settings) return { name, settings };
  if (name === "local") return { name, settings: { provider: "local" } };
  const student = await (name === "student"
    ? currentStudent(job.db)
    : findStudent(job.db, name.replace(/^student:/, "")));
  if (student) return studentModel(job, student);
  if (name === "student") throw new UserError("No student has been promoted yet. Run `tasteloop train` first.");
  const known = [...new Set([...Object.keys(models), "local", "student", "student:<id>"])].join(", ");
  throw new UserError(`No model is named "${name}". Use one of ${known}, or add it under models in tasteloop.yaml.`);
}
