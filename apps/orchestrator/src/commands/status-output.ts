import { percent } from "@tasteloop/core/numbers";
import type { Accuracy } from "@tasteloop/store/rounds";
import type { Api } from "../server/client.ts";
import type { Output } from "./action.ts";
import { heldLines, roleLine } from "./spend-output.ts";

function withInterval({ value, interval: [low, high] }: Accuracy): string {
  return `${percent(value)} (${Math.round(low * 100)} to ${Math.round(high * 100)})`;
}

function listed(counts: Record<string, number>): string {
  return Object.entries(counts)
    .map(([name, count]) => `${count} ${name}`)
    .join(", ");
}

export async function statusOutput(api: Api): Promise<Output> {
  const [status, rounds] = await Promise.all([api.project.status.query(), api.rounds.list.query()]);
  const { total, ...outcomes } = status.trajectories;
  const { imported, ...forks } = status.forks;
  const lines = [
    `Tasks         ${status.tasks}`,
    `Trajectories  ${total}: ${listed(outcomes)}`,
    `Forks         ${listed(forks)}${imported > 0 ? ` (${imported} of the accepted are imported)` : ""}`,
    `Students      ${status.students}`,
    ...status.spend.map(roleLine),
    ...heldLines("Held", status.unanswered, "for calls that never returned: see `tasteloop spend`"),
  ];
  const last = rounds.at(-1);
  if (last) {
    const { number, scores, finishedAt, stage, error } = last;
    const state = finishedAt ? "finished" : `unfinished, in ${stage ?? "rollout"}${error ? `: ${error}` : ""}`;
    lines.push(`Round ${String(number).padEnd(7)} ${state}`);
    if (scores) {
      const { student, base, questions } = scores;
      lines.push(
        `Accuracy      student ${withInterval(student)}, base ${withInterval(base)}, on ${questions} test questions`,
      );
    }
  }
  return { json: { ...status, rounds }, text: lines.join("\n") };
}
