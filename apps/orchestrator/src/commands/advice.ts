import { resolve } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import type { Decision } from "../stages/advise.ts";
import type { UpliftInput } from "../stages/uplift.ts";
import { action, type Commands } from "./action.ts";
import type { AdviseFlags } from "./advice-input.ts";
import { wholeNumber } from "./arguments.ts";
import { describeUplift } from "./study-output.ts";

function share(text: string): number {
  if (/^\d*\.?\d+$/.test(text) && Number(text) <= 1) return Number(text);
  throw new InvalidArgumentError("Give a number from 0 to 1, such as 0.7.");
}

function withAdviser(command: Command): Command {
  return command
    .option("--student <id>", "ask this student (default: the current one)")
    .option("--min-confidence <p>", "abstain below this; 0 never does (default: advice.minConfidence)", share);
}

function describe({ choice, confidence, abstained, calibration, shortened }: Decision, options: string[]): string {
  if (choice === null) return `No advice. ${abstained}`;
  const measured =
    confidence === null
      ? "Confidence unknown: there is no dev fork to measure it on."
      : `Confidence ${Math.floor(100 * confidence)}%, measured on ${calibration?.forks} forks of ${calibration?.tasks} dev tasks.`;
  const cut = shortened ? " Some steps were left out to fit the student." : "";
  return `Take option ${choice}: ${options[choice === "A" ? 0 : 1]}\n${measured}${cut}`;
}

export function register({ root }: Commands): void {
  const advise = root
    .command("advise")
    .description("write the student's notes for a task, or decide between two options")
    .addOption(new Option("--task <text>", "an instruction, or a known task's name").conflicts("taskFile"))
    .option("--task-file <file>", "the same from a file; - is standard input")
    .addOption(new Option("--steps <text>", "the steps so far").conflicts("stepsFile"))
    .option("--steps-file <file>", "the same from a file; - is standard input")
    .option("--option <text>", "a next step; give two", (text: string, all: string[] = []) => [...all, text])
    .option("--input <file>", "JSON with task, steps and options; - is standard input");
  withAdviser(advise).action(
    action(async ({ api, follow, signal }, flags: AdviseFlags) => {
      const { readQuestion } = await import("./advice-input.ts");
      const { task, steps, options } = await readQuestion(flags, signal);
      const asked = { task, student: flags.student, minConfidence: flags.minConfidence };
      if (options) {
        const decision = await follow(api.advice.decide.mutate({ ...asked, steps, options }));
        return { json: decision, text: describe(decision, options) };
      }
      const notes = await follow(api.advice.notes.mutate(asked));
      // Standard output goes into a prompt, so it holds notes or nothing.
      if (notes.text === null) console.error(`No notes. ${notes.abstained}`);
      return { json: notes, text: notes.text ?? "" };
    }),
  );

  const uplift = root
    .command("uplift")
    .description("run held-out tasks with no advice, the student's advice and correct advice")
    .option("--attempts <n>", "for each task and arm (default: rollout.attempts)", wholeNumber(1, 1000))
    .option("--limit <n>", "use this many tasks, always the same ones", wholeNumber())
    .addOption(new Option("--split <split>", "whose tasks to run").choices(["dev", "test"]).default("test"));
  withAdviser(uplift).action(
    action(async ({ api, follow }, options: UpliftInput) => {
      const result = await follow(api.advice.uplift.mutate(options));
      return { json: result, text: describeUplift(result), failed: result.sets === 0 || result.skipped.length > 0 };
    }),
  );

  root
    .command("mcp")
    .description("serve the student to coding agents, by the Model Context Protocol on standard input and output")
    .option("--project <folder>", "the Tasteloop project (default: the current folder)")
    .action(async ({ project = "." }: { project?: string }): Promise<void> => {
      const { serveMcp } = await import("../mcp/server.ts");
      serveMcp(resolve(project));
    });
}
