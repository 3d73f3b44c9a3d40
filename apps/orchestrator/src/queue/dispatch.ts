import type { Job } from "../job.ts";
import type { Role } from "./roles.ts";
import { type InputOf, type Kind, type ResultOf, runUnit, type TaskOf, UNITS } from "./units.ts";

/** How many units of a role to keep going when workers take it, else null. */
export function queueWidth({ config: { workers } }: Job, role: Role): number | null {
  return workers.roles.includes(role) ? workers.atOnce : null;
}

/** Runs one unit of work: here, or on a worker when the project says so. It gives and throws the same either way. */
export async function dispatch<K extends Kind>(
  job: Job,
  kind: K,
  task: TaskOf<K>,
  input: InputOf<K>,
): Promise<ResultOf<K>> {
  const run = queueWidth(job, UNITS[kind].role) ? (await import("./send.ts")).sendUnit : runUnit;
  return (await run(job, kind, task, input)) as ResultOf<K>;
}
