import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { assetPath, fingerprintOf, splitOf } from "@tasteloop/core";
import { expect, test } from "vitest";
import { bundledTasks } from "../../../examples/bundled.ts";
import { loadTask } from "../src/index.ts";
import { attemptWith, scripted } from "./support/tasks.ts";

const ROOT = assetPath("examples/tasks");
const bundled = bundledTasks();

test("the folders match their definitions (npx tsx examples/write-tasks.ts writes them)", () => {
  const paths = readdirSync(ROOT, { recursive: true, encoding: "utf8" }).filter((path) =>
    statSync(join(ROOT, path)).isFile(),
  );
  const defined = bundled.flatMap(({ name, files }) =>
    Object.entries(files).map(([path, text]) => [join(name, path), text]),
  );
  expect(Object.fromEntries(paths.map((path) => [path, readFileSync(join(ROOT, path), "utf8")]))).toEqual(
    Object.fromEntries(defined),
  );
});

test.each(bundled)("$name: the solution passes; the tempting commands and doing nothing fail", async (entry) => {
  const task = await loadTask(join(ROOT, entry.name));
  const play = (...commands: string[]) => attemptWith(scripted(commands), { task });
  expect((await play(entry.files["solution/solve.sh"] ?? "")).outcome.status).toBe("passed");
  expect((await play(entry.nearMiss)).outcome.status).toBe("failed");
  expect((await play(entry.look)).outcome.status).toBe("failed");

  const tempted = await play(entry.worse);
  expect(tempted.outcome.status).toBe("failed");
  if (entry.family.fails === "silently") expect(tempted.steps[0]?.actions).toMatchObject([{ exitCode: 0, output: "" }]);
  else {
    expect(tempted.steps[0]?.actions).not.toMatchObject([{ exitCode: 0 }]);
    expect(tempted.steps[0]?.actions).not.toMatchObject([{ output: "" }]);
    expect((await play(entry.worse, entry.better)).outcome.status).toBe("passed");
  }
});

test("length does not give the better command away", () => {
  const longer = bundled.filter(({ better, worse }) => better.length > worse.length).length;
  const shorter = bundled.filter(({ better, worse }) => better.length < worse.length).length;
  expect(Math.abs(longer - shorter)).toBeLessThanOrEqual(bundled.length / 10);
});

test("instructions differ, and each split has detours and parallel forks", () => {
  const fingerprints = bundled.map(({ files }) => fingerprintOf(files["instruction.md"] ?? ""));
  expect(new Set(fingerprints).size).toBe(bundled.length);
  expect(
    new Set(bundled.map(({ family }, index) => `${family.fails} ${splitOf(fingerprints[index] ?? "")}`)).size,
  ).toBe(6);
});
