import { appendFileSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { hashOf } from "@tasteloop/core";
import { runCli } from "../../../test/support/cli.ts";
import { elapsed, once, type Project, type Timing } from "../timing.ts";

const USUAL = { tinyFiles: 200, rows: 1000, longRunSteps: 500, questions: 500 };

function textOf(seed: unknown, lines: number): string {
  return Array.from({ length: lines }, (_, line) => `line ${line}: "${hashOf(seed, line)}"`).join("\n");
}

function chatRow(task: string, attempt: number, steps: number): string {
  const turns = Array.from({ length: steps }, (_, step) => [
    {
      role: "assistant",
      tool_calls: [{ id: "a", function: { name: "bash", arguments: `{"command":"make ${step}"}` } }],
    },
    { role: "tool", tool_call_id: "a", content: textOf([task, attempt, step], 20) },
  ]);
  const messages = [{ role: "user", content: `Mend ${task}.` }, ...turns.flat()];
  return `${JSON.stringify({ instance_id: task, attempt, messages })}\n`;
}

function questionRow(number: number): string {
  const prefix = textOf(number, 200);
  const cell = { domain: "engineering", method: "detour", cell: "detour_engineering", source: "generated" };
  const asked = { task_id: `asked-${number}`, query: `Mend ${number}.`, choices: ["Read the log.", "Try again."] };
  const steps = { prefix_text: prefix, prefix_text_short: prefix, prefix_steps: 9 };
  return `${JSON.stringify({ id: `q${number}`, ...cell, ...asked, ...steps, answer: "A", answer_index: 0, canary: "c" })}\n`;
}

function writeInputs(folder: string, scale: number): void {
  for (let run = 0; run < USUAL.tinyFiles * scale; run++) {
    const own = join(folder, "tiny", String(run));
    mkdirSync(own, { recursive: true });
    writeFileSync(join(own, "run.json"), chatRow(`tiny-${run}`, 0, 1));
    writeFileSync(join(own, "result.json"), JSON.stringify({ task: `tiny-${run}`, passed: run % 2 === 0 }));
  }
  writeFileSync(join(folder, "outcomes.csv"), "task,attempt,passed\n");
  for (let run = 0; run < USUAL.rows * scale; run++) {
    appendFileSync(join(folder, "rows.jsonl"), chatRow(`row-${run >> 2}`, run % 4, 2));
    appendFileSync(join(folder, "outcomes.csv"), `row-${run >> 2},${run % 4},${run % 3 === 0}\n`);
  }
  writeFileSync(join(folder, "long.json"), chatRow("long", 0, USUAL.longRunSteps * scale));
  for (let number = 0; number < USUAL.questions * scale; number++) {
    appendFileSync(join(folder, "questions.jsonl"), questionRow(number));
  }
}

/** For a command that prints JSONL. */
async function printing({ dir, env }: Project, line: string, targetMs: number): Promise<Timing> {
  const ms = await elapsed(async () => {
    const { status, stderr } = await runCli(dir, line.split(" "), env);
    if (status !== 0) throw new Error(`${line} failed: ${stderr}`);
  });
  return { name: line, ms, targetMs };
}

export async function* measure(project: Project): AsyncGenerator<Timing> {
  const folder = join(project.dir, "files");
  const targetMs = 1500 + 1500 * project.scale;
  writeInputs(folder, project.scale);
  yield once(project, "import files/tiny", targetMs);
  yield once(project, "import files/rows.jsonl", targetMs);
  yield { ...(await once(project, "import files/rows.jsonl", targetMs)), name: "import files/rows.jsonl, again" };
  yield once(project, "import --outcomes files/outcomes.csv", targetMs);
  yield once(project, "import files/long.json", targetMs);
  yield once(project, "import files/questions.jsonl", targetMs);
  yield once(project, "release timed", targetMs);
  yield once(project, "export release files/release", targetMs);
  for (const kind of ["questions", "preferences", "trajectories"]) yield printing(project, `export ${kind}`, targetMs);
  rmSync(folder, { recursive: true });
}
