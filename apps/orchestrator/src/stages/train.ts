import { existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { type Fork, UserError } from "@tasteloop/core";
import { loadTrainingForks } from "@tasteloop/store/forks";
import { findStudent, saveStudent } from "@tasteloop/store/students";
import { DEFAULT_LOCAL_MODEL, type Distilled, distil, studentIdOf } from "@tasteloop/trainer";
import { exclusively, type Job } from "../job.ts";

export interface TrainOptions {
  limit?: number;
  /** Writes the job file, for Python to run alone, and trains nothing. */
  jobOnly?: boolean;
}

export interface Trained {
  /** Null when there were too few forks, or only the job file was asked for. */
  studentId: string | null;
  /** True when these forks and settings had already trained this student. */
  reused: boolean;
  /** The forks on offer, and those of them that passed the teacher's filters. */
  forks: number;
  kept: number;
  dropped: Distilled["dropped"];
  adapter: string | null;
  jobFile: string | null;
  /** The mean over the first and the last tenth of the distillation steps. */
  loss: { first: number; last: number } | null;
}

export function train(job: Job, { limit, jobOnly }: TrainOptions = {}): Promise<Trained> {
  return exclusively(job, "train", async () => {
    const forks = await loadTrainingForks(job.db, limit);
    const settings = job.config.train;
    const model = baseModelOf(job);
    const nothing = { studentId: null, reused: false, kept: 0, dropped: {}, adapter: null, jobFile: null, loss: null };
    const untrained: Trained = { ...nothing, forks: forks.length };
    if (forks.length < settings.minForks) return untrained;

    const id = studentIdOf({ model, lessons: forks, settings });
    const adapter = join("students", id);
    const output = join(job.stateDir, adapter);
    const known = jobOnly ? null : await findStudent(job.db, id);
    if (known && existsSync(output)) {
      return { ...untrained, studentId: id, reused: true, kept: known.forkIds.length, adapter: output };
    }

    const { signal, report } = job;
    const cache = join(job.stateDir, "teacher");
    const run = await distil({ model, lessons: forks, settings, output, cache, jobOnly, signal, report });
    const filtered = { ...untrained, kept: run.kept.length, dropped: run.dropped, jobFile: run.jobFile };
    if (!run.phases) return filtered;
    const taskIds = tasksOf(forks, new Set(run.kept));
    await saveStudent(job.db, { id, base: model, adapter, forkIds: run.kept, taskIds, round: job.round });
    return { ...filtered, studentId: id, adapter: output, loss: lossOf(run.phases.distillation.losses) };
  });
}

/** The hub name or absolute folder of the model in the `student` role. */
export function baseModelOf({ config, dir }: Pick<Job, "config" | "dir">): string {
  const name = config.roles.student;
  const entry = Object.hasOwn(config.models, name) ? config.models[name] : undefined;
  if (!entry && name === "local") return DEFAULT_LOCAL_MODEL;
  if (entry?.provider !== "local") {
    throw new UserError(`roles.student is "${name}". Training needs weights: name a model with \`provider: local\`.`);
  }
  const folder = resolve(dir, entry.model);
  return statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? folder : entry.model;
}

function tasksOf(forks: readonly Fork[], kept: ReadonlySet<string>): string[] {
  return [...new Set(forks.filter(({ id }) => kept.has(id)).map(({ task }) => task.id))];
}

function lossOf(losses: number[]): Trained["loss"] {
  const tenth = Math.ceil(losses.length / 10);
  const mean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;
  return { first: mean(losses.slice(0, tenth)), last: mean(losses.slice(-tenth)) };
}
