import { quote } from "../packages/agent/src/sandbox/sandbox.ts";
import { unitOf } from "../packages/core/src/ids.ts";
import { delimiter, logOrder, override } from "./families/silent-engineering.ts";
import { bestRun, missingValues, pooledCount, units } from "./families/silent-research.ts";
import { checksums, configFormat, recordShape, scriptInput, workingFolder } from "./families/visible.ts";
import { type Family, lines } from "./family.ts";

const FAMILIES = [
  ...[configFormat, scriptInput, workingFolder, checksums, recordShape],
  ...[logOrder, delimiter, override, bestRun, missingValues, pooledCount, units],
];

export interface BundledTask {
  name: string;
  family: Family;
  look: string;
  better: string;
  worse: string;
  nearMiss: string;
  /** The task's folder, by relative path. */
  files: Record<string, string>;
}

function bundle(family: Family, subject: string, index: number): BundledTask {
  const name = `${family.name}-${subject.toLowerCase()}`;
  // Six tasks in eight share their better command, so a lesson carries over. The other two can be told only by the files.
  const common = index !== 2 && index !== 5;
  let draws = 0;
  const pick = (least: number, most: number): number => least + Math.floor(unitOf(name, draws++) * (most - least + 1));
  const {
    instruction,
    files,
    look,
    commands,
    check,
    verify = check,
    expected,
  } = family.build({ subject, common, pick });
  const [better, worse] = common ? [commands.common, commands.rare] : [commands.rare, commands.common];
  const choices = [better, worse, commands.never].sort((a, b) => unitOf(name, a) - unitOf(name, b));
  const stages = [[look], choices, [check]];
  return {
    name,
    family,
    look,
    better,
    worse,
    nearMiss: commands.never,
    files: {
      "instruction.md": lines(instruction),
      "task.toml": lines(
        'schema_version = "1.4"',
        "",
        "[metadata.tasteloop]",
        `domain = "${family.domain}"`,
        "candidates = [",
        ...stages.map((stage) => `  [${stage.map((command) => JSON.stringify(command)).join(", ")}],`),
        "]",
        "",
        "[verifier]",
        "timeout_sec = 120",
      ),
      "tests/test.sh": lines(
        "#!/bin/bash",
        "cd /app",
        `result=$(${verify})`,
        `if [ "$result" = ${quote(expected)} ]; then echo 1; else echo 0; fi > /logs/verifier/reward.txt`,
      ),
      "solution/solve.sh": lines("#!/bin/bash", better),
      ...Object.fromEntries(Object.entries(files).map(([path, text]) => [`environment/${path}`, text])),
    },
  };
}

export function bundledTasks(): BundledTask[] {
  return FAMILIES.flatMap((family) => family.subjects.map((subject, index) => bundle(family, subject, index)));
}
