import { action, type Commands } from "./action.ts";
import { statusOutput } from "./status-output.ts";

export function register({ root }: Commands): void {
  root
    .command("init")
    .description("write a starter project in this folder")
    .action(
      action(async ({ api }) => {
        const { written, kept } = await api.project.init.mutate();
        const lines = [...written.map((path) => `Wrote ${path}`), ...kept.map((path) => `Kept your ${path}`)];
        const next = "Next: name your models in tasteloop.yaml, then run `tasteloop doctor` and `tasteloop run`.";
        return { json: { written, kept }, text: [...lines, next].join("\n") };
      }),
    );

  root
    .command("doctor")
    .description("check the set-up, with one tiny request to each model that has a role")
    .action(
      action(async ({ api, follow }) => {
        const checks = await follow(api.project.doctor.mutate());
        const lines = checks.map(({ ok, name, detail }) => `${ok ? "ok  " : "FAIL"}  ${name}: ${detail}`);
        return { json: { checks }, text: lines.join("\n"), failed: checks.some(({ ok }) => !ok) };
      }),
    );

  root
    .command("status")
    .description("show counts and spend")
    .action(action(({ api }) => statusOutput(api)));
}
