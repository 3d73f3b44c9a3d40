import type { ReactNode } from "react";
import { Area, CartesianGrid, ComposedChart, ErrorBar, Line, ReferenceLine, Tooltip, XAxis, YAxis } from "recharts";
import { count, percent } from "../format.ts";

export interface Point {
  x: number;
  /** Null breaks the line. */
  value: number | null;
  low?: number;
  high?: number;
}

export interface Series {
  name: string;
  points: Point[];
}

interface Props {
  label: string;
  series: Series[];
  /** A count to draw behind the lines, on an axis of its own. */
  behind?: Series;
  xLabel?: (x: number) => string;
  /** For values that are no shares. */
  yLabel?: (value: number) => string;
  /** Draws the line of 25%, which guessing scores. */
  guessing?: boolean;
  height?: number;
}

/** One x, with each series' point there. */
type Row = { x: number; size?: number | null; points: (Point | undefined)[] };

const SHIFT = 6;
const MOST_DOTS = 40;
const AXIS = { stroke: "var(--line)", tickLine: false, tick: { fill: "var(--quiet)", fontSize: 12 } };

function colourOf(place: number): string {
  return `var(--series-${place % 6})`;
}

function reach(point: Point | undefined): [number, number] | undefined {
  const { value, low, high } = point ?? {};
  return value == null || low === undefined || high === undefined ? undefined : [value - low, high - value];
}

function rowsOf({ series, behind }: Props): Row[] {
  const xs = new Set([...series, ...(behind ? [behind] : [])].flatMap(({ points }) => points.map(({ x }) => x)));
  const at = ({ points }: Series, x: number): Point | undefined => points.findLast((point) => point.x === x);
  return [...xs]
    .sort((a, b) => a - b)
    .map((x) => ({ x, size: behind && at(behind, x)?.value, points: series.map((line) => at(line, x)) }));
}

function Readout({ row, series, behind, xLabel = count, yLabel = percent }: Props & { row: Row }): ReactNode {
  return (
    <div className="readout">
      <strong>{xLabel(row.x)}</strong>
      {series.map(({ name }, place) => {
        const { value, low, high = 0 } = row.points[place] ?? {};
        const interval = low === undefined ? "" : ` (${yLabel(low)} to ${yLabel(high)})`;
        return value != null && <div key={name}>{`${name}: ${yLabel(value)}${interval}`}</div>;
      })}
      {row.size != null && <div>{`${behind?.name}: ${count(row.size)}`}</div>}
    </div>
  );
}

export function LineChart(props: Props): ReactNode {
  const { label, series, behind, xLabel = count, yLabel, guessing, height = 260 } = props;
  const rows = rowsOf(props);
  const shares = yLabel
    ? {}
    : {
        domain: [0, 1],
        allowDataOverflow: rows.every(({ points }) => !points.some(Boolean)),
        ticks: [0, 0.25, 0.5, 0.75, 1],
      };
  const ticks = rows.length <= MOST_DOTS ? rows.map(({ x }) => x) : undefined;
  return (
    <figure>
      <ComposedChart responsive width="100%" height={height} data={rows} title={label} margin={{ top: 10 }}>
        <CartesianGrid vertical={false} stroke="var(--line)" />
        <XAxis
          dataKey="x"
          type="number"
          domain={["dataMin", "dataMax"]}
          ticks={ticks}
          tickFormatter={xLabel}
          padding={{ left: 32, right: 32 }}
          minTickGap={16}
          {...AXIS}
        />
        <YAxis tickFormatter={yLabel ?? percent} width={46} axisLine={false} {...shares} {...AXIS} />
        {behind && (
          <YAxis
            yAxisId="size"
            orientation="right"
            allowDecimals={false}
            tickFormatter={count}
            width="auto"
            axisLine={false}
            {...AXIS}
          />
        )}
        {behind && (
          <Area
            yAxisId="size"
            dataKey="size"
            stroke="var(--size)"
            fill="var(--size)"
            fillOpacity={0.18}
            dot={rows.length <= MOST_DOTS && { r: 3, fillOpacity: 1 }}
            connectNulls
            isAnimationActive={false}
          />
        )}
        {guessing && <ReferenceLine y={0.25} stroke="var(--quiet)" strokeDasharray="4 4" />}
        {series.map(({ name, points }, place) => {
          const stroke = colourOf(place);
          // Side by side, so that intervals do not hide each other.
          const shift = points.some(reach) ? SHIFT * (place - (series.length - 1) / 2) : 0;
          const style = { stroke, transform: `translate(${shift})`, isAnimationActive: false };
          const dot = (rows.length <= MOST_DOTS || points.some(reach)) && { r: 3.5, fill: stroke };
          return (
            <Line
              key={name}
              dataKey={(row: Row) => row.points[place]?.value}
              strokeWidth={2}
              dot={dot}
              activeDot={false}
              connectNulls={points.every(({ value }) => value !== null)}
              {...style}
            >
              <ErrorBar dataKey={(row: Row) => reach(row.points[place])} width={3} strokeWidth={1.25} {...style} />
            </Line>
          );
        })}
        <Tooltip
          isAnimationActive={false}
          content={({ label: x }) => {
            const row = rows.find((each) => each.x === x);
            return row && <Readout {...props} row={row} />;
          }}
        />
      </ComposedChart>
      <figcaption className="legend">
        {series.map(({ name }, place) => (
          <span key={name}>
            <i style={{ background: colourOf(place) }} />
            {name}
          </span>
        ))}
        {behind && (
          <span>
            <i style={{ background: "var(--size)" }} />
            {behind.name} (right axis)
          </span>
        )}
        {guessing && (
          <span>
            <i className="dashed" />
            Guessing, 25%
          </span>
        )}
      </figcaption>
    </figure>
  );
}
