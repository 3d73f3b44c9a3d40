import { readFileSync } from "node:fs";
import { assetPath, UserError } from "@tasteloop/core";
import { expect, it } from "vitest";
import { scratchDir } from "../../../test/support/scratch.ts";
import { loadConfig } from "../src/config.ts";

const CLEAN = "models:\n  fast:\n    provider: openai\n    model: m\nroles:\n  judges: [fast]\n";
const load = (content: string | Uint8Array) => loadConfig(scratchDir({ "tasteloop.yaml": content }));

it.each([
  ["a byte-order mark", `\uFEFF${CLEAN}`],
  ["CRLF", CLEAN.replaceAll("\n", "\r\n")],
  ["an empty section", `${CLEAN}mine:\n  # nothing yet\n`],
])("reads a file with %s as a clean one", async (_, content) => {
  expect(await load(content)).toEqual(await load(CLEAN));
});

it("reads no file, an empty file and the starter as the defaults", async () => {
  const defaults = await loadConfig(scratchDir());
  expect(await load("")).toEqual(defaults);
  expect(await load(readFileSync(assetPath("apps/orchestrator/starter.yaml")))).toEqual(defaults);
});

it.each([
  ["roles:\n  judge: [local]\n", 'roles: unknown key "judge". Did you mean "judges"?'],
  [
    CLEAN.replace("model: m", "model: m\n    base_url: x"),
    'models.fast: unknown key "base_url". Did you mean "baseUrl"?',
  ],
  ["roles:\n  judges: local\n", "roles.judges: must be a list"],
  ["roles:\n  agent: fats\n", 'roles.agent: no model is named "fats"'],
  [CLEAN.replace("    model: m\n", ""), "models.fast.model: needs a value"],
  [CLEAN.replace("openai", "gemini"), "models.fast.provider: must be openai"],
  ["roles:\n\tagent: local\n", "line 2"],
  [Buffer.from(`\uFEFF${CLEAN}`, "utf16le"), "Save it as UTF-8"],
])("names what is wrong with %j", async (content, message) => {
  const error = await load(content).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UserError);
  expect(error.message).toContain(message);
});

it("does not quote a broken line, which may hold a key", async () => {
  const error = await load("models:\n  apiKey: hunter2: x\n").catch((thrown) => thrown);
  expect(error.message).toContain("line 2");
  expect(error.message).not.toContain("hunter2");
});
