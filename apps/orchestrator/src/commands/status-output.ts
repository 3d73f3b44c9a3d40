import type { Accuracy } from "@tasteloop/store/rounds";
import type { Api } from "../server/client.ts";
import type { Output } from "./action.ts";

function percent({ value, interval: [low, high] }: Accuracy): string {
  return `${Math.round(value * 100)}% (${Math.round(low * 100)} to ${Math.round(high * 100)})`;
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
  ];
  for (const { role, model, calls, input, output, usd, unpricedTokens } of status.spend) {
    const cost = unpricedTokens > 0 ? "price unknown" : `$${usd.toFixed(2)}`;
    lines.push(`Spend         ${role} on ${model}: ${calls} calls, ${input} tokens in, ${output} out, ${cost}`);
  }
  const last = rounds.at(-1);
  if (last) {
    const { number, scores, finishedAt, stage, error } = last;
    const state = finishedAt ? "finished" : `unfinished, in ${stage ?? "rollout"}${error ? `: ${error}` : ""}`;
    lines.push(`Round ${String(number).padEnd(7)} ${state}`);
    if (scores) {
      const { student, base, questions } = scores;
      lines.push(`Accuracy      student ${percent(student)}, base ${percent(base)}, on ${questions} test questions`);
    }
  }
  return { json: { ...status, rounds }, text: lines.join("\n") };
}
