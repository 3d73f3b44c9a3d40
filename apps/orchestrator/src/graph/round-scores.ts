import { loadForks } from "@tasteloop/store/forks";
import { loadFixedSet, sampleAccepted, saveFigures } from "@tasteloop/store/round-figures";
import type { Accuracy, RoundScores } from "@tasteloop/store/rounds";
import { compareModels, type EvaluateOptions, type Evaluation, evaluate } from "../stages/evaluate.ts";
import type { RoundJob } from "./nodes.ts";

const MOST_FRESH = 50;
const MOST_FIXED = 500;
/** A fixed set smaller than this says little, so it gives way to one twice its size. */
const ENOUGH_FIXED = 100;

function accuracyOf({ accuracy: { value, low, high } }: Evaluation): Accuracy {
  return { value, interval: [low, high] };
}

/** Null when there is no question to ask. */
export async function scoresOf(job: RoundJob, model: string, options: EvaluateOptions): Promise<RoundScores | null> {
  const contest = await compareModels(job, { model, baseline: job.config.roles.student, ...options });
  const { questions } = contest.model;
  return questions > 0 ? { questions, student: accuracyOf(contest.model), base: accuracyOf(contest.baseline) } : null;
}

/** The round's new forks, put to the student from before the round, or to the base alone while there was none. */
export async function scoreFresh(job: RoundJob, earlier: string | null): Promise<void> {
  const ids = await sampleAccepted(job.db, { round: job.round }, MOST_FRESH);
  if (ids.length === 0) return;
  // Filed under `train`, since they include training forks and must stay off the leaderboard.
  const options = { forks: await loadForks(job.db, { ids }), split: "train" as const };
  if (earlier) return saveFigures(job.db, job.round, { fresh: await scoresOf(job, earlier, options) });
  const base = await evaluate(job, { model: job.config.roles.student, ...options });
  await saveFigures(job.db, job.round, { fresh: { questions: base.questions, base: accuracyOf(base) } });
}

/** The same `test` questions round after round, so that a growing benchmark cannot look like a changing student. */
export async function scoreFixed(job: RoundJob, studentId: string): Promise<void> {
  let set = await loadFixedSet(job.db);
  const size = set?.ids.length ?? 0;
  if (size < ENOUGH_FIXED) {
    const ids = await sampleAccepted(job.db, "test", MOST_FIXED);
    if (ids.length >= Math.max(1, 2 * size)) {
      await saveFigures(job.db, job.round, { fixedIds: ids });
      set = { since: job.round, ids };
    }
  }
  if (!set) return;
  const scores = await scoresOf(job, studentId, { forks: await loadForks(job.db, { ids: set.ids }) });
  await saveFigures(job.db, job.round, { fixed: scores && { ...scores, since: set.since } });
}
