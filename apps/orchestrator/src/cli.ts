import { Command } from "commander";
import manifest from "../../../package.json" with { type: "json" };
import * as advice from "./commands/advice.ts";
import * as backups from "./commands/backups.ts";
import * as evaluations from "./commands/evaluations.ts";
import * as experiments from "./commands/experiments.ts";
import * as forecast from "./commands/forecast.ts";
import * as loop from "./commands/loop.ts";
import * as mining from "./commands/mining.ts";
import * as project from "./commands/project.ts";
import * as releases from "./commands/releases.ts";
import * as rollouts from "./commands/rollouts.ts";
import * as serve from "./commands/serve.ts";
import * as students from "./commands/students.ts";
import * as tokens from "./commands/tokens.ts";
import * as trajectories from "./commands/trajectories.ts";
import * as workers from "./commands/workers.ts";

const root = new Command("tasteloop")
  .description(manifest.description)
  .version(manifest.version)
  .option("--json", "print one JSON value; progress goes to standard error")
  .configureHelp({ showGlobalOptions: true });
const exporter = new Command("export").description("write files").copyInheritedSettings(root);

for (const group of [
  project,
  loop,
  serve,
  tokens,
  trajectories,
  rollouts,
  mining,
  experiments,
  students,
  advice,
  evaluations,
  releases,
  forecast,
  workers,
  backups,
]) {
  group.register({ root, export: exporter });
}
await root.addCommand(exporter).parseAsync();
