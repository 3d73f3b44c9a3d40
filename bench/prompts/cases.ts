import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Candidate, groupBy, Horizon, hashOf, Method, type Trajectory, unitOf } from "@tasteloop/core";
import { z } from "zod";
import { DATA, type PoolRun } from "../mine/pools.ts";

const Label = z.looseObject({
  pool: z.string(),
  task: z.coerce.string(),
  method: Method,
  fork: z.boolean(),
  step: z.number().optional(),
  horizon: Horizon.optional(),
});

export interface LabelledCase {
  label: z.infer<typeof Label>;
  candidate: Candidate;
  runs: Trajectory[];
  /** Prompts are tuned on the first half and checked on the second. Each pool and answer is halved by itself. */
  half: "first" | "second";
}

export function labelledCases(pools: readonly PoolRun[]): LabelledCase[] {
  const lines = readFileSync(join(DATA, "labelled-forks.jsonl"), "utf8").trim().split("\n");
  const cases = lines.map((line) => {
    const label = Label.parse(JSON.parse(line));
    const names = label.method === "detour" ? [label.run] : [label.run, label.worseRun];
    const runs = names.map((name): Trajectory => {
      const file = label.pool === "tau-bench" ? `${label.task} ${name}` : name;
      const run = pools.find((each) => each.file === file);
      if (!run) throw new Error(`No run is named ${file}.`);
      return run;
    });
    const trajectoryIds = runs.map(({ id }) => id);
    const candidate = {
      id: hashOf(trajectoryIds),
      taskId: runs[0]?.task.id ?? "",
      method: label.method,
      trajectoryIds,
    };
    return { label, candidate, runs };
  });
  return [...groupBy(cases, ({ label }) => `${label.pool} ${label.fork}`).values()].flatMap((group) =>
    group
      .sort((one, other) => unitOf(one.candidate.id) - unitOf(other.candidate.id))
      .map((each, at): LabelledCase => ({ ...each, half: at % 2 === 1 ? "first" : "second" })),
  );
}
