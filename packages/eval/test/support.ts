import { createTask, type Fork, type Side, sideInOrder, unitOf } from "@tasteloop/core";
import { type ChatRequest, type Model, NO_USAGE } from "@tasteloop/models";
import { type AnswerLog, DEFAULT_PROTOCOL, type Run, type SavedAnswer } from "../src/index.ts";
import { unansweredResult } from "../src/run.ts";

/** Its better option says "good", and its prefix holds its id. */
export function forkOf(
  id: string,
  { task = id, cell = "detour_engineering", prefix = `[0] AGENT: at <${id}>` } = {},
): Fork {
  const [method, domain = ""] = cell.split("_");
  const label = unitOf("label", id) < 0.5 ? 0 : 1;
  return {
    id,
    task: createTask({ name: task, domain, instruction: `Do ${task}.` }),
    method: method as Fork["method"],
    source: "test",
    question: {
      query: `Do ${task}.`,
      prefix,
      options: label === 0 ? ["good step", "bad step"] : ["bad step", "good step"],
    },
    prefixSteps: 1,
    label,
    evidence: null,
    generator: null,
  };
}

export function forksOf(count: number, perTask = 1) {
  return Array.from({ length: count }, (_, index) => forkOf(`q${index}`, { task: `t${Math.floor(index / perTask)}` }));
}

export function idIn(prompt: string) {
  return /<(.+?)>/.exec(prompt)?.[1] ?? "";
}

export function reply(prompt: string, right: boolean) {
  return `ANSWER: ${prompt.includes("Option A:\ngood") === right ? "A" : "B"}`;
}

export function scripted(answer: (prompt: string) => string | Promise<string>, change: Partial<Model> = {}) {
  const prompts: string[] = [];
  const chat = async ({ messages }: ChatRequest) => {
    const prompt = messages.map(({ text }) => text).join("\n");
    prompts.push(prompt);
    const message = { role: "assistant" as const, text: await answer(prompt) };
    return { message, stop: "end" as const, usage: { ...NO_USAGE, input: 10, output: 3, reasoning: 2 } };
  };
  return { name: "scripted", key: "scripted", contextTokens: 100_000, callsTools: false, chat, prompts, ...change };
}

export function memoryLog(): AnswerLog {
  const saved: (SavedAnswer & { key: string })[] = [];
  return {
    load: async (key) => saved.filter((row) => row.key === key),
    save: async (key, answer) => void saved.push({ key, ...answer }),
  };
}

function answerAt(place: Side) {
  return { status: "answered" as const, place, usage: NO_USAGE, cost: 0, truncated: false };
}

/** A complete run, without asking. `outcome` is CC, CW, WC or WW. */
export function runOf(model: string, forks: Fork[], outcome: (fork: Fork, index: number) => string): Run {
  const results = forks.map((fork, index) => {
    const marks = outcome(fork, index);
    const at = (order: Side) => answerAt(sideInOrder(fork.label, (order === 1) === (marks[order] === "C")));
    return { ...unansweredResult(fork, fork.task.name), answers: [at(0), at(1)] };
  });
  const { id, digest } = DEFAULT_PROTOCOL;
  return { model, protocol: { id, digest }, stopped: null, leftOut: 0, maxTokens: 9, results } as Run;
}

export interface PublishedRow {
  model: string;
  average: number;
  bothCorrect: Record<string, number>;
  paired: Record<string, number>;
}

/** Questions in the published cells, and an outcome for each that adds up to a published row. */
export function publishedRun(cells: Record<string, number>, { bothCorrect, paired }: PublishedRow) {
  const misses = ["CW", "WC", "WW"].flatMap((outcome) => Array<string>(paired[outcome] ?? 0).fill(outcome));
  const outcomes = new Map<string, string>();
  const forks = Object.entries(cells).flatMap(([cell, count]) =>
    Array.from({ length: count }, (_, index) => {
      outcomes.set(`${cell}-${index}`, index < (bothCorrect[cell] ?? 0) ? "CC" : (misses.pop() ?? ""));
      return forkOf(`${cell}-${index}`, { cell });
    }),
  );
  return { forks, outcomes };
}
