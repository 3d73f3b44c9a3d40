import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { BranchSettings } from "@tasteloop/agent/branching/settings";
import { RolloutSettings } from "@tasteloop/agent/settings";
import { messageOf, UserError } from "@tasteloop/core";
import { EvalSettings } from "@tasteloop/eval/settings";
import { ForecastSettings } from "@tasteloop/forecast/settings";
import { VerifySettings } from "@tasteloop/judge/replay/settings";
import { JudgeSettings } from "@tasteloop/judge/settings";
import { MineSettings } from "@tasteloop/miner/settings";
import { BudgetSettings, ModelSettings } from "@tasteloop/models/settings";
import { TrainSettings } from "@tasteloop/trainer/settings";
import { parse } from "yaml";
import { z } from "zod";
import { explainIssue } from "./config-errors.ts";
import { WorkerSettings } from "./queue/settings.ts";
import { AdviceSettings } from "./stages/advise-settings.ts";

export const CONFIG_FILE = "tasteloop.yaml";

const role = z.string().default("local");

const Roles = z.strictObject({
  agent: role,
  generator: role,
  judges: z.array(z.string()).min(1).default(["local"]),
  /** The base model that is trained. */
  student: role,
});

const LoopSettings = z.strictObject({
  watch: z.array(z.string()).default([]),
  pollSeconds: z.number().positive().max(86_400).default(30),
  retrainAfter: z.int().positive().default(10),
  promote: z.enum(["ahead", "significant"]).default("ahead"),
  advise: z.boolean().default(true),
});

export const Config = z
  .strictObject({
    models: z.record(z.string(), ModelSettings).default({}),
    roles: Roles.prefault({}),
    tasks: z.string().default("./tasks"),
    budget: BudgetSettings.prefault({}),
    loop: LoopSettings.prefault({}),
    rollout: RolloutSettings.prefault({}),
    branch: BranchSettings.prefault({}),
    mine: MineSettings.prefault({}),
    judge: JudgeSettings.prefault({}),
    verify: VerifySettings.prefault({}),
    train: TrainSettings.prefault({}),
    eval: EvalSettings.prefault({}),
    advice: AdviceSettings.prefault({}),
    forecast: ForecastSettings.prefault({}),
    workers: WorkerSettings.prefault({}),
  })
  .superRefine(({ models, roles }, context) => {
    const known = [...new Set([...Object.keys(models), "local", "student"])];
    for (const [key, names] of Object.entries(roles)) {
      for (const name of [names].flat().filter((name) => !known.includes(name))) {
        const message = `no model is named "${name}". Add it under \`models\`, or use one of: ${known.join(", ")}`;
        context.addIssue({ code: "custom", path: ["roles", key], message });
      }
    }
  });
export type Config = z.infer<typeof Config>;

/** A key with nothing under it, as when its lines are commented out, is as if it were not there. */
function dropEmptySections(data: unknown): unknown {
  if (typeof data !== "object" || Array.isArray(data)) return data;
  return Object.fromEntries(Object.entries(data ?? {}).filter(([, value]) => value !== null));
}

function parseYaml(text: string): unknown {
  try {
    return parse(text, { merge: true, logLevel: "error" });
  } catch (error) {
    // Only the first line: the rest quotes the file, which may hold a key that was pasted in.
    const [cause] = messageOf(error).split(/:?\n/);
    throw new UserError(`${CONFIG_FILE} is not valid YAML: ${cause}. Mend that line, and save the file as UTF-8.`);
  }
}

export async function loadConfig(dir: string): Promise<Config> {
  const path = join(dir, CONFIG_FILE);
  if (!existsSync(path) && existsSync(join(dir, "tasteloop.yml"))) {
    throw new UserError(`Rename tasteloop.yml to ${CONFIG_FILE}: only that name is read.`);
  }
  const text = existsSync(path) ? await readFile(path, "utf8") : "";
  if (text.includes("\0")) throw new UserError(`${CONFIG_FILE} is not UTF-8 text. Save it as UTF-8.`);
  const data = dropEmptySections(parseYaml(text));
  const { success, data: config, error } = Config.safeParse(data, { error: explainIssue });
  if (success) return config;
  const lines = error.issues.map(({ path, message }) => [path.join("."), message].filter(Boolean).join(": "));
  throw new UserError(`Mend ${CONFIG_FILE}:\n${lines.map((line) => `  ${line}`).join("\n")}`);
}
