import { createTask, type Fork, fingerprintOf, type Split, splitOf, type Trajectory } from "@tasteloop/core";

/** A task that hashes into `split`. Each `variant` gives another. */
export function taskIn(split: Split, variant = 0) {
  for (let salt = 0; ; salt++) {
    const instruction = `Sort the numbers in file ${variant}-${salt}.`;
    if (splitOf(fingerprintOf(instruction)) === split) {
      return createTask({ name: `${split}-${variant}`, domain: "engineering", instruction });
    }
  }
}

export function sampleTrajectory(change: Partial<Trajectory> = {}): Trajectory {
  return {
    id: "run",
    task: taskIn("train"),
    source: "tasteloop",
    model: "scripted",
    settings: null,
    steps: [{ text: "", actions: [{ kind: "command", command: "sort -n numbers", exitCode: 0, output: "2\n10\n" }] }],
    outcome: { status: "passed" },
    ...change,
  };
}

export function sampleFork(change: Partial<Fork> = {}): Fork {
  const task = change.task ?? taskIn("train");
  return {
    id: "fork",
    task,
    method: "parallel",
    source: "tasteloop",
    question: {
      query: task.instruction,
      prefix: "[0] $ cat numbers   (exit=0)\n    10\n    2",
      options: ["Sort them as text.", "Sort them by value."],
    },
    prefixSteps: 1,
    label: 1,
    evidence: null,
    generator: null,
    ...change,
  };
}
