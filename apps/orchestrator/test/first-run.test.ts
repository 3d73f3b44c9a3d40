import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { noPython, SETUP_MS } from "../../../packages/trainer/test/tiny.ts";
import { cliJson, runCli } from "../../../test/support/cli.ts";
import { failure, startEndpoint } from "../../../test/support/endpoint.ts";
import { scratchDir } from "../../../test/support/scratch.ts";

const DEMO = ["demo", "--no-serve"];
const noPythonHere = () => ({ PATH: scratchDir(), TASTELOOP_CACHE_DIR: scratchDir(), TASTELOOP_PYTHON: "" });

/** What a failed command said, less its progress lines. */
async function refusal(dir: string, args: string[], env?: NodeJS.ProcessEnv) {
  const { status, stderr } = await runCli(dir, args, env);
  expect(status).toBe(1);
  return stderr.replace(/^(loop|setup|rollout): .*\n/gm, "");
}

async function endpoint(handler: Parameters<typeof startEndpoint>[0]) {
  const started = await startEndpoint(handler);
  onTestFinished(() => started.close());
  return started;
}

it("says once that Python is missing, and calls no paid model in its place", async () => {
  const paid = await endpoint(() => "Done.");
  const models = { local: { provider: "openai", model: "m", baseUrl: paid.url, apiKeyEnv: "OPENAI_API_KEY" } };
  const dir = scratchDir({ "tasteloop.yaml": JSON.stringify({ models }) });
  const env = { ...noPythonHere(), OPENAI_API_KEY: "key", OPENAI_BASE_URL: paid.url };
  expect(await refusal(dir, DEMO, env)).toMatch(/^Local models and training need Python .* Install it .*\n$/);
  expect(paid.requests).toEqual([]);
  expect((await cliJson(dir, ["status"])).trajectories.total).toBe(0);
});

it.skipIf(noPython)(
  "says once that the model hub cannot be reached",
  async () => {
    const hub = await startEndpoint(() => "");
    await hub.close();
    const env = { HF_ENDPOINT: new URL(hub.url).origin, HF_HOME: scratchDir(), HF_HUB_CACHE: scratchDir() };
    expect(await refusal(scratchDir(), DEMO, env)).toMatch(/^Could not download .* Check the connection.*\n$/);
  },
  SETUP_MS,
);

it("names a bad setting, a bad database address, and a project with nothing to do", async () => {
  const dir = scratchDir({ "tasteloop.yaml": "task: ./mine\n" });
  expect(await refusal(dir, DEMO)).toBe('Mend tasteloop.yaml:\n  unknown key "task". Did you mean "tasks"?\n');
  expect(await refusal(dir, ["status"], { TASTELOOP_DATABASE_URL: "user:secret@host" })).toMatch(
    /^TASTELOOP_DATABASE_URL must look like [^\n]*database.\n$/,
  );
  expect(await refusal(scratchDir(), ["run"])).toContain("tasteloop init");
});

it("starts a project without touching the user's files, and finds a refused key", async () => {
  const { url } = await endpoint(({ model }) => (model === "good" ? "OK" : failure(401, "No.", "invalid_api_key")));
  const models = Object.fromEntries(
    ["good", "bad"].map((model) => [model, { provider: "openai", model, baseUrl: url }]),
  );
  const settings = JSON.stringify({ models, roles: { agent: "good", generator: "bad" } });
  const dir = scratchDir({ "tasteloop.yaml": settings });
  expect(await cliJson(dir, ["init"])).toEqual({ written: ["tasks"], kept: ["tasteloop.yaml"] });
  expect(readFileSync(join(dir, "tasteloop.yaml"), "utf8")).toBe(settings);
  const { status, stdout } = await runCli(dir, ["doctor", "--json"], noPythonHere());
  const passed = Object.fromEntries(JSON.parse(stdout).checks.map(({ name, ok }) => [name, ok]));
  expect([status, passed]).toEqual([1, { tasks: true, Python: false, "model good": true, "model bad": false }]);
});

it("keeps the demo out of a project that holds the user's own runs", async () => {
  const messages = [
    { role: "user", content: "Mine." },
    { role: "assistant", content: "Done." },
  ];
  const dir = scratchDir({ "runs.jsonl": JSON.stringify({ instance_id: "mine", messages }) });
  await cliJson(dir, ["import", "runs.jsonl"]);
  expect(await refusal(dir, DEMO)).toContain("Run the demo in an empty folder");
});
