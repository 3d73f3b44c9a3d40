import { createTask, type Outcome, type Step, type Trajectory } from "@tasteloop/core";
import { planTask, profileOf } from "../src/index.ts";

export function plan(runs: Trajectory[], read, policy) {
  return planTask(
    runs.map((run) => profileOf(run, policy.wording)),
    read,
    policy,
  );
}

export const TASK = createTask({
  name: "sums",
  domain: "engineering",
  instruction: "Fix totals.py and run its tests.",
});

export function ran(command: string, output = "", exitCode = 0, text = ""): Step {
  return { text, actions: [{ kind: "command", command, output, exitCode }] };
}

export function scored(value: number, direction: "higher" | "lower" | null = "higher"): Outcome {
  return { status: "scored", value, metric: "accuracy", direction };
}

export function runOf(
  id: string,
  outcome: Outcome | "passed" | "failed",
  change: Partial<Trajectory> = {},
): Trajectory {
  return {
    id,
    task: TASK,
    source: "test",
    model: "agent",
    settings: null,
    steps: [ran("ls", "totals.py"), ran(`python fix.py --way ${id}`, "done")],
    outcome: typeof outcome === "string" ? { status: outcome } : outcome,
    ...change,
  };
}

/** A failure that exits 0, and a recovery by another mechanism. */
export const DETOUR_STEPS = [
  ran("ls . bin", "totals.py\ntests\nbin/check"),
  ran("python -m pytest tests/test_totals.py | tail", "ImportError: cannot load plugin fast_sums", 0, "Run the tests."),
  ran("sh bin/check tests/test_totals.py | tail", "12 checks passed"),
];

export const DETOUR = {
  why: "pytest could not start, and the bundled script ran the tests.",
  commitment: { step: 1, quote: "python -m pytest" },
  failure: { step: 1, quote: "cannot load plugin" },
  recovery: { step: 2, quote: "sh bin/check" },
  success: { step: 2, quote: "12 checks passed" },
  better: "Run the totals tests through the script in the bin folder.",
  worse: "Run the totals tests through pytest as a Python module.",
};
