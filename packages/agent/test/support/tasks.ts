import type { ChatRequest, Model, Reply } from "@tasteloop/models";
import { scratchDir } from "../../../../test/support/scratch.ts";
import { type AttemptRequest, loadTask, modelAgent, runAttempt, sandboxOpener } from "../../src/index.ts";

/** Passes when the working folder has a file named `done`. */
export const TASK_FILES = {
  "instruction.md": "Make a file named done.\n",
  "task.toml": "",
  "tests/test.sh": "#!/bin/bash\nif [ -f done ]; then echo 1; else echo 0; fi > /logs/verifier/reward.txt\n",
};

export const LIMITS = { maxSteps: 20, commandTimeoutSeconds: 60 };

export function taskWith(files: Record<string, string | Uint8Array> = {}) {
  return loadTask(scratchDir({ ...TASK_FILES, ...files }));
}

const usage = { input: 10, cachedInput: 0, output: 2, reasoning: 0 };

/** Plays its turns in order, then finishes. A string is a command, an error is thrown, and the rest is sent as it is. */
export function scripted(turns: (string | Error | Partial<Reply>)[], overrides: Partial<Model> = {}) {
  const requests: ChatRequest[] = [];
  const model: Model = {
    name: "scripted",
    key: "scripted",
    contextTokens: 1000,
    callsTools: true,
    async chat(request) {
      const turn = turns[requests.push(request) - 1] ?? {};
      if (turn instanceof Error) throw turn;
      if (typeof turn !== "string")
        return { message: { role: "assistant", text: "Done." }, stop: "end", usage, ...turn };
      const toolCalls = [{ id: `c${requests.length}`, name: "bash", args: { command: turn } }];
      return { message: { role: "assistant", text: "", toolCalls }, stop: "tools", usage };
    },
    ...overrides,
  };
  return { ...model, requests };
}

export async function attemptWith(model: Model, request: Partial<AttemptRequest> = {}) {
  const task = request.task ?? (await taskWith());
  const defaults = { id: "attempt", task, agent: modelAgent(model, LIMITS), open: sandboxOpener() };
  return (await runAttempt({ ...defaults, ...request })).trajectory;
}
