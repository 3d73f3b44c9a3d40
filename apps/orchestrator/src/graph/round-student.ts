import { countTrainingForks } from "@tasteloop/store/forks";
import { saveFigures } from "@tasteloop/store/round-figures";
import { lastRoundWithStudent, updateRound } from "@tasteloop/store/rounds";
import { train } from "../stages/train.ts";
import { describeFunnel } from "../stages/train-funnel.ts";
import type { RoundJob } from "./nodes.ts";
import { scoreFixed, scoreFresh, scoresOf } from "./round-scores.ts";

async function trainAndRecord(job: RoundJob): Promise<string | null> {
  const trained = await train(job);
  const { studentId, loss, jobFile } = trained;
  if (jobFile) job.report({ stage: "train", message: describeFunnel(trained) });
  if (loss) await saveFigures(job.db, job.round, { loss });
  return studentId;
}

/** The round's student: a new one once enough forks have arrived since the last, else that one. */
export async function trainWhenDue(job: RoundJob): Promise<string | null> {
  const last = await lastRoundWithStudent(job.db, job.round);
  const offered = await countTrainingForks(job.db);
  const due = !last || Math.abs(offered - (last.trainingForks ?? 0)) >= job.config.loop.retrainAfter;
  const { studentId, trainingForks } = due ? { studentId: await trainAndRecord(job), trainingForks: offered } : last;
  if (!due) job.report({ stage: "train", message: "too few new forks to train again" });
  if (!studentId) job.report({ stage: "train", message: `no student yet: ${offered} accepted forks of train tasks` });
  await updateRound(job.db, job.round, { studentId, trainingForks });
  return studentId;
}

/** The student and its base, on the same questions. All of `test` comes last, as reports show the newest run. */
export async function scoreStudent(job: RoundJob, studentId: string): Promise<void> {
  await scoreFresh(job, (await lastRoundWithStudent(job.db, job.round))?.studentId ?? null);
  await scoreFixed(job, studentId);
  const scores = await scoresOf(job, studentId, { split: "test" });
  if (scores) await updateRound(job.db, job.round, { scores });
  else job.report({ stage: "eval", message: "no accepted forks of test tasks yet" });
}
