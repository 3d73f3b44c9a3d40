import { Argument, Option } from "commander";
import type { Check } from "../doctor/check.ts";
import type { DoctorOptions } from "../stages/doctor.ts";
import { action, type Commands, endsSoon, standalone } from "./action.ts";
import { dollars } from "./arguments.ts";
import { releaseOption } from "./references.ts";
import { settledOutput, spendOutput } from "./spend-output.ts";
import { statusOutput } from "./status-output.ts";

/** What to do after each starter. */
const NEXT = {
  local:
    "`tasteloop doctor`, then `tasteloop run`. For hosted models, start with `tasteloop init benchmark`, `loop` or `score` instead.",
  benchmark:
    "set your keys, then `tasteloop doctor`, `tasteloop import FOLDER`, `tasteloop mine` and `tasteloop judge`.",
  loop: "put your tasks in ./tasks, set your keys and TASTELOOP_DATABASE_URL, then `tasteloop doctor` and `tasteloop run`.",
  score:
    "set your key and HF_TOKEN, then `tasteloop doctor` and `tasteloop eval --model candidate --release hf:wenbopan/taste-bench`.",
};

const STARTERS = new Argument(
  "[starter]",
  "local: the bundled tasks on a small local model; benchmark: mine your runs; loop: your tasks, hosted models and a GPU host; score: evaluate a model",
);

function checkLine({ ok, warning, name, detail }: Check): string {
  return `${warning ? "warn" : ok ? "ok  " : "FAIL"}  ${name}: ${detail.replaceAll("\n", "\n      ")}`;
}

export function register({ root }: Commands): void {
  root
    .command("init")
    .description("write a starter project in this folder")
    .addArgument(STARTERS.choices(Object.keys(NEXT)).default("local"))
    .action(
      standalone(async (_, starter: keyof typeof NEXT) => {
        const { written, kept } = await (await import("../stages/init.ts")).init(process.cwd(), starter);
        const lines = [...written.map((path) => `Wrote ${path}`), ...kept.map((path) => `Kept your ${path}`)];
        const next = written.includes("tasteloop.yaml")
          ? `Next: ${NEXT[starter]}`
          : `To start from the ${starter} starter, move tasteloop.yaml away first.`;
        return { json: { written, kept }, text: [...lines, next].join("\n") };
      }),
    );

  root
    .command("doctor")
    .description("check what this project needs, with one tiny request to each model")
    .addOption(releaseOption("also check that this release can be read"))
    .addOption(new Option("--trainer", "check this host as a training worker instead").conflicts("release"))
    .action(
      action(async ({ api, follow }, options: DoctorOptions) => {
        const checks = await follow(api.project.doctor.mutate(options));
        return { json: { checks }, text: checks.map(checkLine).join("\n"), failed: checks.some(({ ok }) => !ok) };
      }),
    );

  root
    .command("status")
    .description("show counts and spend")
    .hook("preAction", endsSoon)
    .action(action(({ api }) => statusOutput(api)));

  const spend = root
    .command("spend")
    .description("show what counts against the budget")
    .hook("preAction", endsSoon)
    .action(action(async ({ api }) => spendOutput(await api.project.spend.query())));
  spend
    .command("settle")
    .description("replace what is held for calls that never returned with what they were billed")
    .argument("<usd>", "what your provider's bill shows beyond Tasteloop's figure; 0 if nothing", dollars)
    .action(action(async ({ api }, usd: number) => settledOutput(await api.project.settle.mutate({ usd }), usd)));
}
