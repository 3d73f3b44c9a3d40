import { onTestFinished } from "vitest";
import { DETOUR } from "../../../packages/miner/test/runs.ts";
import { type Seen, startEndpoint } from "../../../test/support/endpoint.ts";
import { taskIn } from "../../../test/support/samples.ts";

const COMMANDS = ["ls . bin", "sh bin/pytest", "sh bin/check | tee done"];
const SPLITS = ["train", "train", "train", "dev", "test", "test"] as const;

function reply({ model, prompt, messages }: Seen) {
  if (model === "agent") {
    const turn = messages.filter(({ role }) => role === "assistant").length;
    const knowsBetter = prompt.includes("ImportError") || (turn > 1 && prompt.includes(DETOUR.better));
    const command = prompt.includes("checks passed") ? undefined : COMMANDS[knowsBetter ? 2 : Math.min(turn, 1)];
    return command ? { toolCalls: [{ name: "bash", args: { command }, id: `call${turn}` }] } : "Done.";
  }
  if (model === "generator") {
    const detour = { ...DETOUR, commitment: { step: 1, quote: "sh bin/pytest" } };
    return JSON.stringify({
      cases: [...prompt.matchAll(/^- (case-\w+)/gm)].map(([, id]) => ({ case: id, ...detour })),
    });
  }
  if (prompt.includes("HORIZON")) return "HORIZON: next_step";
  return `ANSWER: ${prompt.includes(`Option A:\n${DETOUR.better}`) === prompt.includes("<task>") ? "A" : "B"}`;
}

/** Six tasks, on each of which a scripted agent takes one detour. The student is a real model. */
export async function scriptedLoop(onRequest: (request: Seen) => void = () => {}, settings: object = {}) {
  const endpoint = await startEndpoint((request) => {
    onRequest(request);
    return reply(request);
  });
  onTestFinished(() => endpoint.close());
  const hosted = (model: string) => ({ provider: "openai", model, baseUrl: endpoint.url, concurrency: 1 });
  const config = {
    models: {
      ...Object.fromEntries(["agent", "generator", "judge"].map((name) => [name, hosted(name)])),
      small: { provider: "local", model: "HuggingFaceTB/SmolLM2-135M-Instruct" },
    },
    roles: { agent: "agent", generator: "generator", judges: ["judge"], student: "small" },
    rollout: { attempts: 2 },
    ...settings,
  };
  const tasks = SPLITS.flatMap((split, index) =>
    Object.entries({
      "instruction.md": taskIn(split, index).instruction,
      "task.toml": "",
      "environment/bin/pytest": "echo ImportError: cannot load plugin fast_sums; exit 1",
      "environment/bin/check": "echo 12 checks passed",
      "tests/test.sh": "if [ -s /app/done ]; then echo 1; else echo 0; fi > /logs/verifier/reward.txt",
    }).map(([path, text]) => [`tasks/${split}-${index}/${path}`, text]),
  );
  return {
    requests: endpoint.requests,
    files: { "tasteloop.yaml": JSON.stringify(config), ...Object.fromEntries(tasks) },
  };
}
