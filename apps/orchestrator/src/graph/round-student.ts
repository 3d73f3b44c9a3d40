import type { Estimate } from "@tasteloop/eval";
import { loadTrainingForks } from "@tasteloop/store/forks";
import { type Accuracy, listRounds, updateRound } from "@tasteloop/store/rounds";
import { compareModels } from "../stages/evaluate.ts";
import { train } from "../stages/train.ts";
import type { RoundJob } from "./nodes.ts";

/** The round's student: a new one once enough forks have arrived since the last, else that one. */
export async function trainWhenDue(job: RoundJob): Promise<string | null> {
  const last = (await listRounds(job.db)).findLast(({ number, studentId }) => number < job.round && studentId);
  const offered = (await loadTrainingForks(job.db)).length;
  const due = !last || Math.abs(offered - (last.trainingForks ?? 0)) >= job.config.loop.retrainAfter;
  const { studentId, trainingForks } = due ? { ...(await train(job)), trainingForks: offered } : last;
  if (!due) job.report({ stage: "train", message: "too few new forks to train again" });
  if (!studentId) job.report({ stage: "train", message: `no student yet: ${offered} accepted forks of train tasks` });
  await updateRound(job.db, job.round, { studentId, trainingForks });
  return studentId;
}

function accuracyOf({ value, low, high }: Estimate): Accuracy {
  return { value, interval: [low, high] };
}

/** The student and its base, on the same `test` questions. */
export async function scoreStudent(job: RoundJob, studentId: string): Promise<void> {
  const contest = { model: studentId, baseline: job.config.roles.student, split: "test" as const };
  const { model, baseline } = await compareModels(job, contest);
  if (model.questions === 0) return job.report({ stage: "eval", message: "no accepted forks of test tasks yet" });
  const scores = {
    questions: model.questions,
    student: accuracyOf(model.accuracy),
    base: accuracyOf(baseline.accuracy),
  };
  await updateRound(job.db, job.round, { scores });
}
