import type { Task } from "@tasteloop/core";
import { loadForks } from "@tasteloop/store/forks";
import { currentStudent } from "@tasteloop/store/students";
import { decide, renderAdvice } from "@tasteloop/trainer";
import type { Job } from "../job.ts";
import { modelFor } from "../model-pool.ts";
import type { Advice } from "./rollout.ts";

/** The current student's notes on a task's known forks. It advises only on held-out tasks, which it never trained on. */
export async function adviceFor(job: Job, task: Task): Promise<Advice | null> {
  const student = job.config.loop.advise ? await currentStudent(job.db) : null;
  if (!student) return null;
  const known = await loadForks(job.db, { status: "accepted", taskIds: [task.id] });
  const heldOut = known.filter(({ split, imported }) => split !== "train" && !imported);
  if (heldOut.length === 0) return null;
  const model = await modelFor(job, student.id, "advice");
  const decisions = await Promise.all(
    heldOut.map(async ({ question }) => {
      const decision = await decide(model, question, job.signal);
      return decision ? [{ question, ...decision }] : [];
    }),
  );
  const surest = decisions.flat().sort((a, b) => b.margin - a.margin);
  if (surest.length === 0) return null;
  return { text: renderAdvice(surest.slice(0, job.config.loop.notes)), studentId: student.id };
}
