/** Runs Ruff and mypy, from the trainer's own environment. */
import { spawnSync } from "node:child_process";
import { assetPath } from "@tasteloop/core";
import { ensurePython, pythonFolder, pythonVariables } from "./src/environment.ts";

const python = await ensurePython({ extras: ["requirements-test.txt"] });
const files = ["--config=pyproject.toml", ".", assetPath("bench/trainer")];
for (const args of [["ruff", "check", ...files], ["ruff", "format", "--check", ...files], ["mypy"]]) {
  const options = { cwd: pythonFolder(), env: pythonVariables(), stdio: "inherit" } as const;
  if (spawnSync(python, ["-m", ...args], options).status !== 0) process.exitCode = 1;
}
