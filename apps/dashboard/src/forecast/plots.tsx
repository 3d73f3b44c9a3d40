import { type ReactNode, useState } from "react";
import { CartesianGrid, ComposedChart, Line, ReferenceLine, XAxis, YAxis } from "recharts";
import type { Outputs } from "../api.ts";
import { percent } from "../format.ts";

type Curves = Outputs["forecast"]["scores"]["results"][number]["curves"];

const COLOUR = "var(--series-0)";
const AXIS = {
  domain: [0, 1],
  tickFormatter: percent,
  stroke: "var(--line)",
  tick: { fill: "var(--quiet)", fontSize: 12 },
};

function SquarePlot({
  title,
  caption,
  points,
  dots,
}: {
  title: string;
  caption: string;
  points: { x: number; y: number }[];
  dots?: boolean;
}): ReactNode {
  return (
    <figure>
      <ComposedChart data={points} responsive width="100%" height={260} title={title} margin={{ top: 10, right: 20 }}>
        <CartesianGrid stroke="var(--line)" />
        <XAxis dataKey="x" type="number" {...AXIS} />
        <YAxis dataKey="y" type="number" width={46} {...AXIS} />
        <ReferenceLine
          segment={[
            { x: 0, y: 0 },
            { x: 1, y: 1 },
          ]}
          stroke="var(--quiet)"
          strokeDasharray="4 4"
        />
        <Line
          dataKey="y"
          stroke={COLOUR}
          strokeWidth={2}
          dot={dots ? { r: 3.5, fill: COLOUR } : false}
          activeDot={false}
          isAnimationActive={false}
        />
      </ComposedChart>
      <figcaption className="quiet">{`${title}: ${caption}`}</figcaption>
    </figure>
  );
}

export function Plots({ curves: { good, others, thresholds, reliability } }: { curves: Curves }): ReactNode {
  const [least, setLeast] = useState(0.5);
  const kept = thresholds.findLast(({ threshold }) => threshold >= least) ?? { good: 0, others: 0 };
  const roc = [{ good: 0, others: 0 }, ...thresholds].map((point) => ({
    x: point.others / (others || 1),
    y: point.good / (good || 1),
  }));
  return (
    <>
      <div className="columns">
        <SquarePlot title="ROC" caption="endorsed targets kept (up) against others kept (across)." points={roc} />
        <SquarePlot
          title="Calibration"
          caption="share endorsed (up) against the forecast (across)."
          points={reliability.map((bin) => ({ x: bin.forecast, y: bin.observed }))}
          dots
        />
      </div>
      <div className="row">
        <input
          aria-label="Threshold"
          type="range"
          min={0}
          max={1}
          step={0.01}
          value={least}
          onChange={(event) => setLeast(Number(event.target.value))}
        />
        <output>{`A threshold of ${least.toFixed(2)} keeps ${kept.good} of ${good} endorsed targets, and ${kept.others} of ${others} others.`}</output>
      </div>
    </>
  );
}
