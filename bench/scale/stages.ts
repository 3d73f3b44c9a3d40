import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { batchesOf, createTask, hashOf, type Step, type Trajectory, unitOf } from "@tasteloop/core";
import type { Answer, Result } from "@tasteloop/eval";
import type { Db } from "@tasteloop/store";
import { saveTrajectories } from "@tasteloop/store/trajectories";
import { keepRun } from "../../apps/orchestrator/src/stages/evaluate-records.ts";

export interface Scenario {
  name: string;
  seed(project: { dir: string; db: Db }, scale: number): Promise<void>;
  commands: string[][];
}

const WORDS = "load parse totals column row value index cache file path error test module result count".split(" ");

function ran(command: string, output: string): Step {
  return { text: "Looking further.", actions: [{ kind: "command", command, output, exitCode: 0 }] };
}

/** About 1,200 characters that no other step has. */
function outputOf(key: string): string {
  const words = (line: number): string[] =>
    [...hashOf(key, line).slice(0, 9)].map((digit) => WORDS[Number.parseInt(digit, 16)] ?? "=");
  return Array.from({ length: 20 }, (_, line) => `${line}: ${words(line).join(" ")}`).join("\n");
}

function runOf(task: number, attempt: number, length: number): Trajectory {
  const id = hashOf(task, attempt);
  const probes = Array.from({ length: length - 2 }, (_, at) =>
    ran(`python probe.py --stage ${at} --way ${attempt}`, outputOf(id + at)),
  );
  return {
    id,
    task: createTask({ name: `task-${task}`, domain: "engineering", instruction: outputOf(`task ${task}`) }),
    source: "bench",
    model: "agent",
    settings: null,
    steps: [...probes, ran("pytest tests", "ImportError: no plugin"), ran("sh bin/check tests", "12 checks passed")],
    outcome: { status: attempt % 2 === 0 ? "passed" : "failed" },
  };
}

async function seedRuns(db: Db, size: { tasks: number; attempts: number; steps: number }): Promise<void> {
  const { tasks, attempts, steps } = size;
  for (const batch of batchesOf([...Array(tasks * attempts).keys()], 100)) {
    await saveTrajectories(
      db,
      batch.map((at) => runOf(Math.floor(at / attempts), at % attempts, steps)),
    );
  }
}

async function seedTasks(dir: string, count: number): Promise<void> {
  for (let task = 0; task < count; task++) {
    const files = {
      "instruction.md": `Put the numbers of list ${task} in order, in a file named answer.`,
      "task.toml": "",
      "environment/numbers": `10\n2\n${task + 20}\n`,
      "tests/test.sh": `#!/bin/bash\n[ "$(head -1 answer)" = 2 ]; echo $((1 - $?)) > /logs/verifier/reward.txt\n`,
    };
    for (const [name, text] of Object.entries(files)) {
      const path = join(dir, "tasks", `sort-${task}`, name);
      await mkdir(dirname(path), { recursive: true });
      await writeFile(path, text);
    }
  }
}

/** Five models, asked the same 500 questions again and again. */
async function seedEvaluations(db: Db, count: number): Promise<void> {
  const usage = { input: 7700, cachedInput: 0, output: 40, reasoning: 0 };
  for (let run = 0; run < count; run++) {
    const answer = (...key: number[]): Answer => {
      return { status: "answered", place: unitOf(run, ...key) < 0.5 ? 0 : 1, usage, cost: 0, truncated: false };
    };
    const results = Array.from({ length: 500 }, (_, at): Result => {
      const cell = { domain: "engineering", cell: "detour_engineering", horizon: null };
      return { id: `q${at}`, task: `t${at % 150}`, ...cell, label: 0, longer: 1, answers: [answer(at), answer(at, 1)] };
    });
    const protocol = { id: "bench", digest: "bench" };
    await keepRun(db, { model: `model-${run % 5}`, protocol, stopped: null, leftOut: 0, maxTokens: 0, results }, "test");
  }
}

function lines(...commands: string[]): string[][] {
  return commands.map((command) => command.split(" "));
}

const EVAL = "eval --model fast --split train";

export const scenarios: Scenario[] = [
  {
    name: "many tasks",
    seed: ({ db }, scale) => seedRuns(db, { tasks: 40 * scale, attempts: 2, steps: 20 }),
    commands: lines("mine --dry-run", "mine", "mine", "judge --dry-run", "judge", "judge", EVAL, EVAL),
  },
  {
    name: "one task, many attempts",
    seed: ({ db }, scale) => seedRuns(db, { tasks: 1, attempts: 60 * scale, steps: 20 }),
    commands: lines("mine"),
  },
  {
    name: "long runs",
    seed: ({ db }, scale) => seedRuns(db, { tasks: 1, attempts: 2, steps: 700 * scale }),
    commands: lines("mine", "judge", EVAL),
  },
  {
    name: "many evaluations",
    seed: ({ db }, scale) => seedEvaluations(db, 30 * scale),
    commands: lines("runs", "report", "compare model-0 model-1"),
  },
  {
    name: "many runnable tasks",
    seed: ({ dir }, scale) => seedTasks(dir, 8 * scale),
    commands: lines("rollout --attempts 2", "rollout --attempts 2", "branch", "branch", "mine", "judge", "verify", "verify"),
  },
];
