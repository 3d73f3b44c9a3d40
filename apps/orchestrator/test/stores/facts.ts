import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { hashOf } from "@tasteloop/core";
import { expect } from "vitest";
import { cliJson, runCli } from "../../../../test/support/cli.ts";

/** What the commands say of a project, in the fields that no later version may change. */
export async function factsOf(dir: string, env?: NodeJS.ProcessEnv) {
  const { tasks, trajectories, forks, students } = await cliJson(dir, ["status"], env);
  const exported = await runCli(dir, ["export", "trajectories"], env);
  expect(exported.status, exported.stderr).toBe(0);
  const runs = exported.stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const questions = await cliJson(dir, ["export", "questions", "--release", "v1"], env);
  return {
    status: { tasks, trajectories, forks, students },
    trajectories: hashOf(runs.map(({ id, task, passed, steps }) => [id, task, passed, steps])),
    questions,
    adapter: adapterIn(dir),
  };
}

export function adapterIn(dir: string) {
  const folder = join(dir, ".tasteloop", "students", "wise");
  return hashOf(
    readdirSync(folder)
      .sort()
      .map((name) => [name, readFileSync(join(folder, name), "base64")]),
  );
}
