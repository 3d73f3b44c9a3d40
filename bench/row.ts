/** One comparison, measured side by side. `ratio` is above 1 when Tasteloop is better. */
export interface Row {
  name: string;
  unit: string;
  ours: number;
  /** The peer's figure, or the target where no peer applies. */
  peer: number;
  ratio: number;
}

export function row(better: "higher" | "lower", figures: Omit<Row, "ratio">): Row {
  const { ours, peer } = figures;
  return { ...figures, ratio: better === "higher" ? ours / peer : peer / ours };
}
