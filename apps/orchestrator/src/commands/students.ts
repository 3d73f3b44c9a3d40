import type { Trained, TrainOptions } from "../stages/train.ts";
import { action, type Commands } from "./action.ts";
import { wholeNumber } from "./arguments.ts";

function describe(
  { studentId, reused, forks, kept, dropped, adapter, jobFile, loss }: Trained,
  jobOnly = false,
): string {
  if (reused) return `Student ${studentId} has already learnt from these forks: ${adapter}`;
  if (!jobFile)
    return `Too few accepted forks of train tasks (${forks}). Run \`tasteloop mine\` and \`tasteloop judge\`.`;
  const flaws = Object.entries(dropped).map(([flaw, count]) => `${count} ${flaw.replace("_", " ")}`);
  const funnel = `Kept ${kept} of ${forks} forks${flaws.length > 0 ? ` (${flaws.join(", ")})` : ""}.`;
  if (jobOnly) return `${funnel} Job file: ${jobFile}`;
  if (!loss) return `${funnel} That is too few to train on: see docs/training.md for each reason.`;
  return `${funnel} Loss went from ${loss.first.toFixed(3)} to ${loss.last.toFixed(3)}.\nStudent ${studentId}: ${adapter}`;
}

export function register({ root }: Commands): void {
  root
    .command("train")
    .description("distil a student from the accepted forks of train tasks")
    .option("--limit <n>", "use at most this many forks", wholeNumber())
    .option("--job-only", "write the job file for Python to run alone, and stop")
    .action(
      action(async ({ api, follow }, options: TrainOptions) => {
        const result = await follow(api.students.train.mutate(options));
        const { studentId } = result;
        const promotion = studentId ? await follow(api.students.promote.mutate({ studentId })) : null;
        return { json: { ...result, promotion }, text: describe(result, options.jobOnly) };
      }),
    );
}
