import { isDeepStrictEqual } from "node:util";
import { groupBy } from "@tasteloop/core";
import { answersOf, type Run } from "./run.ts";

export interface Reference {
  protocolDigest: string;
  cells: Record<string, number>;
}

/** What Taste-Bench's published table was measured with: its `paired_order_v1.yaml`, and release v1.0. */
export const TASTE_BENCH: Reference = {
  protocolDigest: "2113419e771214aa0f579b24",
  cells: { detour_engineering: 266, detour_research: 64, parallel_engineering: 124, parallel_research: 48 },
};

/** Empty when the run's Average can stand beside the published ones. */
export function whyNotComparable(run: Run, reference: Reference = TASTE_BENCH): string[] {
  const cells = [...groupBy(run.results, ({ cell }) => cell)].map(([cell, results]) => [cell, results.length]);
  const checks: [holds: boolean, otherwise: string][] = [
    [run.protocol.digest === reference.protocolDigest, "not run under Taste-Bench's paired_order_v1.yaml"],
    [isDeepStrictEqual(Object.fromEntries(cells), reference.cells), "not the published set of questions"],
    // No published question reaches the protocol's cap.
    [!answersOf(run.results).some(({ truncated }) => truncated), "prefixes were shortened"],
    [run.stopped === null, "incomplete"],
  ];
  return checks.filter(([holds]) => !holds).map(([, otherwise]) => otherwise);
}
