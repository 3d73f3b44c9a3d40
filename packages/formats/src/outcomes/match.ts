import { basename } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Outcome } from "@tasteloop/core";
import { Problems, type Skipped } from "../problems.ts";
import type { GivenOutcome } from "./read.ts";
import type { Selector } from "./rows.ts";

/** What a selector can ask of a stored run. */
export type RunLabels = { id: string; task: string } & Record<"attempt" | "model" | "path", string | null>;

export interface Matches<Run> {
  matched: { run: Run; outcome: Outcome }[];
  /** Rows that fit several runs, or that contradict another row. */
  unclear: Skipped[];
  unmatched: Skipped[];
}

function namesOf({ task, attempt }: RunLabels): string[] {
  return [task.normalize(), `${task}_${attempt}`];
}

function fits({ id, task, attempt, model, path }: Selector, run: RunLabels): boolean {
  return (
    (!id || id === run.id) &&
    (!task || namesOf(run).includes(task.normalize())) &&
    (!attempt || attempt === run.attempt) &&
    (!model || !run.model || model === run.model || run.model.endsWith(`/${model}`)) &&
    (!path || path === run.path || run.path?.replaceAll("\\", "/").endsWith(`/${path}`) === true)
  );
}

function describe({ id, task, attempt, path }: Selector): string {
  return [id, task, attempt, path].filter(Boolean).join(" ");
}

/** An outcome belongs to one attempt, so a row that fits several is refused and never spread over them. */
export async function matchOutcomes<Run extends RunLabels>(
  file: string,
  rows: GivenOutcome[],
  runs: AsyncIterable<Run>,
): Promise<Matches<Run>> {
  const index = new Map<string, GivenOutcome[]>();
  for (const row of rows) {
    const { id, task, attempt, path = "" } = row.selector;
    const key = id ?? task?.normalize() ?? attempt ?? path.split("/").slice(-3).join("/");
    if (!index.get(key)?.push(row)) index.set(key, [row]);
  }
  const found = new Map<GivenOutcome, { run: Run; count: number }>();
  for await (const run of runs) {
    const parts = (run.path ?? "").split(/[\\/]/);
    const tails = [basename(run.path ?? ""), parts.slice(-2).join("/"), parts.slice(-3).join("/")];
    for (const key of new Set([run.id, ...namesOf(run), run.attempt ?? "", ...tails])) {
      for (const row of index.get(key) ?? []) {
        if (fits(row.selector, run)) found.set(row, { run, count: (found.get(row)?.count ?? 0) + 1 });
      }
    }
  }
  const [unclear, unmatched] = [new Problems(file), new Problems(file)];
  const claims = new Map<Run, GivenOutcome>();
  const disputed = new Set<Run>();
  for (const row of rows) {
    const { run, count = 0 } = found.get(row) ?? {};
    const earlier = run && claims.get(run);
    const name = describe(row.selector);
    if (!run) unmatched.add(row.place, `no imported run fits ${name}`, row.path);
    else if (count > 1) {
      const fix = "name only their folder beside this file, or add an attempt, model or path column";
      unclear.add(row.place, `${count} runs fit ${name}: ${fix}`, row.path);
    } else if (earlier && !isDeepStrictEqual(earlier.outcome, row.outcome)) {
      unclear.add(row.place, `${earlier.place} gives ${name} another outcome, so neither is used`, row.path);
      disputed.add(run);
    } else claims.set(run, row);
  }
  const matched = [...claims].filter(([run]) => !disputed.has(run)).map(([run, { outcome }]) => ({ run, outcome }));
  return { matched, unclear: unclear.list(), unmatched: unmatched.list() };
}
