import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { RolloutSettings } from "@tasteloop/agent/settings";
import { messageOf, UserError } from "@tasteloop/core";
import { EvalSettings } from "@tasteloop/eval/settings";
import { JudgeSettings } from "@tasteloop/judge/settings";
import { MineSettings } from "@tasteloop/miner/settings";
import { BudgetSettings, ModelSettings } from "@tasteloop/models/settings";
import { TrainSettings } from "@tasteloop/trainer/settings";
import { parse } from "yaml";
import { z } from "zod";

export const CONFIG_FILE = "tasteloop.yaml";

const role = z.string().default("local");

export const Config = z.strictObject({
  models: z.record(z.string(), ModelSettings).default({}),
  roles: z
    .strictObject({
      agent: role,
      generator: role,
      judges: z.array(z.string()).min(1).default(["local"]),
      student: role,
    })
    .prefault({}),
  tasks: z.string().default("./tasks"),
  budget: BudgetSettings.prefault({}),
  rollout: RolloutSettings.prefault({}),
  mine: MineSettings.prefault({}),
  judge: JudgeSettings.prefault({}),
  train: TrainSettings.prefault({}),
  eval: EvalSettings.prefault({}),
});
export type Config = z.infer<typeof Config>;

export async function loadConfig(dir: string): Promise<Config> {
  const path = join(dir, CONFIG_FILE);
  try {
    return Config.parse((existsSync(path) ? parse(await readFile(path, "utf8")) : null) ?? {});
  } catch (error) {
    throw new UserError(`${CONFIG_FILE}: ${error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error)}`);
  }
}
