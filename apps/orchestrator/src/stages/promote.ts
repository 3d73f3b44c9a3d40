import { currentStudent, promoteStudent } from "@tasteloop/store/students";
import { exclusively, type Job } from "../job.ts";
import { compareModels } from "./evaluate.ts";

export interface Promotion {
  promoted: boolean;
  reason: string;
}

/** Makes a student the current one when it beats that one, or at first its base, on the same `dev` questions. */
export function promote(job: Job, studentId: string): Promise<Promotion> {
  return exclusively(job, "promote", async () => {
    const current = await currentStudent(job.db);
    if (current?.id === studentId) return { promoted: true, reason: "it is the current student already" };
    const baseline = current?.id ?? job.config.roles.student;
    const { comparison } = await compareModels(job, { model: studentId, baseline, split: "dev" });
    const promoted =
      comparison !== null &&
      (job.config.loop.promote === "ahead" ? comparison.wins > comparison.losses : comparison.verdict === "better");
    const reason = comparison
      ? `against ${baseline} it won ${comparison.wins} and lost ${comparison.losses} of ${comparison.questions} dev questions`
      : "there are no accepted forks of dev tasks yet";
    if (promoted) await promoteStudent(job.db, studentId);
    job.report({ stage: "promote", message: `${studentId} is ${promoted ? "" : "not "}promoted: ${reason}` });
    return { promoted, reason };
  });
}
