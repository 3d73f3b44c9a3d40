import { basename, dirname, join } from "node:path";
import type { Direction, Outcome } from "@tasteloop/core";
import { isFields, listAt, textAt } from "../fields.ts";
import type { RecordFormat, Run, Source } from "../format.ts";
import { chooseScore, score } from "../outcomes/scores.ts";
import { readTraj } from "./swe-agent.ts";

/** Each task's metric and its direction, as MLGym's own evaluation has them (mlgym/evaluation/utils.py). */
const METRICS = new Map<string, [metric: string, direction: Direction]>([
  ["3SATTime", ["Time", "lower"]],
  ["battleOfSexes", ["Score", "higher"]],
  ["blotto", ["Score", "higher"]],
  ["imageCaptioningCOCO", ["BLEU Score", "higher"]],
  ["imageClassificationCifar10", ["accuracy", "higher"]],
  ["imageClassificationFMnist", ["accuracy", "higher"]],
  ["languageModelingFineWeb", ["val_loss", "lower"]],
  ["naturalLanguageInferenceMNLI", ["validation_accuracy", "higher"]],
  ["prisonersDilemma", ["Score", "higher"]],
  ["regressionKaggleHousePrice", ["r2", "higher"]],
  ["rlBreakoutMinAtar", ["Reward Mean", "higher"]],
  ["rlMetaMazeMisc", ["Reward Mean", "higher"]],
  ["rlMountainCarContinuous", ["Reward Mean", "higher"]],
]);

/** The last score is that of the work as the agent left it. */
function outcomeOf(record: unknown, task: string, { path, metric, neighbour }: Source): Outcome {
  const last =
    listAt(neighbour(join(dirname(path), "results.json")), "agent").at(-1) ?? listAt(record, "info", "score").at(-1);
  if (!isFields(last)) return { status: "unscored", reason: "No submission was scored." };
  const [usual, direction = null] = METRICS.get(task) ?? [];
  return chooseScore(last, [metric, usual], (name, value) => score(name, value, name === usual ? direction : null));
}

function read(record: unknown, source: Source): Run[] {
  const run = readTraj(record, source);
  const [model, task, ...settings] = basename(dirname(source.path))
    .replace(/_run_\d+$/, "")
    .split("__");
  const fromFolder = task === run.name ? { model, settings: settings.join(" ") } : {};
  return [{ ...run, ...fromFolder, domain: "research", outcome: outcomeOf(record, run.name ?? "", source) }];
}

export const mlgym: RecordFormat = {
  name: "mlgym",
  recognises: (record): boolean => "trajectory" in record && /^mlgym/.test(textAt(record.environment) ?? ""),
  read,
};
