import type { ReactNode } from "react";
import { Bar, CartesianGrid, ComposedChart, ErrorBar, Legend, Line, ReferenceLine, XAxis, YAxis } from "recharts";
import type { Outputs } from "../api.ts";
import { percent } from "../format.ts";

type Round = Outputs["rounds"]["list"][number];

const SERIES = [
  { key: "base", name: "Base model", colour: "var(--base)", shift: -7 },
  { key: "student", name: "Student", colour: "var(--accent)", shift: 7 },
] as const;

/** The chart wants an interval as its distances from the point. */
function reach(round: Round, key: "base" | "student"): [number, number] | undefined {
  const accuracy = round.scores?.[key];
  return accuracy && [accuracy.value - accuracy.interval[0], accuracy.interval[1] - accuracy.value];
}

export function GrowthChart({ rounds }: { rounds: Round[] }): ReactNode {
  if (rounds.length === 0) return <p className="quiet">The first point appears when this round has been judged.</p>;
  return (
    <figure>
      <ComposedChart responsive width="100%" height={320} data={rounds} title="Benchmark size and accuracy by round">
        <CartesianGrid yAxisId="accuracy" vertical={false} stroke="var(--line)" />
        <XAxis dataKey="number" tickFormatter={(number: number): string => `Round ${number}`} />
        <YAxis yAxisId="accuracy" domain={[0, 1]} ticks={[0, 0.25, 0.5, 0.75, 1]} tickFormatter={percent} width={48} />
        <YAxis yAxisId="size" orientation="right" allowDecimals={false} width="auto" />
        <Bar
          yAxisId="size"
          dataKey="benchmarkSize"
          name="Accepted forks (right axis)"
          fill="var(--bar)"
          maxBarSize={72}
          isAnimationActive={false}
        />
        <ReferenceLine
          yAxisId="accuracy"
          y={0.25}
          stroke="var(--quiet)"
          strokeDasharray="4 4"
          label={{ value: "guessing", position: "insideBottomLeft" }}
        />
        {SERIES.map(({ key, name, colour, shift }) => (
          <Line
            key={key}
            yAxisId="accuracy"
            dataKey={`scores.${key}.value`}
            name={name}
            className={`series-${key}`}
            stroke={colour}
            strokeWidth={2}
            transform={`translate(${shift})`}
            dot={{ r: 4, fill: colour }}
            activeDot={false}
            isAnimationActive={false}
          >
            <ErrorBar
              dataKey={(round: Round) => reach(round, key)}
              stroke={colour}
              transform={`translate(${shift})`}
              isAnimationActive={false}
            />
          </Line>
        ))}
        <Legend labelStyle={{ color: "var(--ink)" }} />
      </ComposedChart>
      <figcaption className="quiet">
        Questions right in both orders, on held-out tasks, with 95% intervals. In each round the student and its base
        answer the same questions.
      </figcaption>
    </figure>
  );
}
