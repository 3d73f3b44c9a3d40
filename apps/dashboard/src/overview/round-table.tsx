import type { ReactNode } from "react";
import type { Outputs } from "../api.ts";
import { count, percent } from "../format.ts";

type Round = Outputs["rounds"]["list"][number];

const SHOWN = 5;

function accuracy(score: NonNullable<Round["scores"]>["base"] | undefined): string {
  return score ? `${percent(score.value)} (${score.interval.map(percent).join(" to ")})` : "–";
}

function state({ finishedAt, error, stage, studentId, promoted }: Round): string {
  if (!finishedAt) return error ? `Stopped in ${stage}: ${error}` : `In ${stage ?? "start"}`;
  if (!studentId) return "Too few forks to train";
  return promoted ? "Student promoted" : "Student not promoted";
}

/** The newest rounds, as figures. */
export function RoundTable({ rounds }: { rounds: Round[] }): ReactNode {
  return (
    <table>
      <thead>
        <tr>
          {["Round", "Forks", "Test questions", "Student", "Base model", "State"].map((name) => (
            <th key={name}>{name}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rounds.slice(-SHOWN).map((round) => (
          <tr key={round.number}>
            <td>{round.number}</td>
            <td>{round.benchmarkSize === null ? "–" : count(round.benchmarkSize)}</td>
            <td>{round.scores ? count(round.scores.questions) : "–"}</td>
            <td>{accuracy(round.scores?.student)}</td>
            <td>{accuracy(round.scores?.base)}</td>
            <td>{state(round)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
