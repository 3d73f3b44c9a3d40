import { cliJson } from "../../test/support/cli.ts";
import { medianOfThree } from "../dashboard/serving.ts";

/** A seeded project. No process has its database open when a file of cases starts, or may have when it ends. */
export interface Project {
  dir: string;
  /** Its PostgreSQL database, unless it is embedded. */
  url?: string;
  env: NodeJS.ProcessEnv;
  /** How many times the usual size it is. */
  scale: number;
}

export interface Timing {
  name: string;
  ms: number;
  targetMs: number;
}

/** Each file in `cases/` exports one of these as `measure`. */
export type Measure = (project: Project) => AsyncGenerator<Timing>;

export async function elapsed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** One run of a command that must succeed, from its start to its exit. */
export async function once({ dir, env }: Project, line: string, targetMs: number): Promise<Timing> {
  return { name: line, ms: await elapsed(() => cliJson(dir, line.split(" "), env)), targetMs };
}

/** The median of three runs, for a command that changes nothing. */
export async function repeated(project: Project, line: string, targetMs: number): Promise<Timing> {
  return { name: line, ms: await medianOfThree(async () => (await once(project, line, targetMs)).ms), targetMs };
}
