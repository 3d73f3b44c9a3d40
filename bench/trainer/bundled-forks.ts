import { assetPath, fingerprintOf, renderStep, type Split, splitOf, unitOf } from "@tasteloop/core";
import { bundledTasks } from "../../examples/bundled.ts";
import { openEmbedded } from "../../packages/agent/src/sandbox/embedded.ts";
import { loadTask } from "../../packages/agent/src/task/load.ts";
import type { Lesson } from "../../packages/trainer/src/prompts.ts";

export interface BundledFork extends Lesson {
  id: string;
  family: string;
  split: Split;
}

/** The one decision of each bundled task, after its first look. The label is the task's own solution. */
export async function bundledForks(): Promise<BundledFork[]> {
  const forks: BundledFork[] = [];
  for (const { name, family, look, better, worse, files } of bundledTasks()) {
    const sandbox = await openEmbedded(await loadTask(assetPath(`examples/tasks/${name}`)));
    const ran = await sandbox.run(look, { timeoutSeconds: 30 });
    await sandbox.close();
    const query = files["instruction.md"]?.trim() ?? "";
    const prefix = renderStep({ text: "", actions: [{ kind: "command", command: look, ...ran }] }, 0);
    const label = unitOf(name) < 0.5 ? 0 : 1;
    const [first, second] = label === 0 ? [better, worse] : [worse, better];
    const options: [string, string] = [`Run \`${first}\``, `Run \`${second}\``];
    const split = splitOf(fingerprintOf(query));
    forks.push({ id: name, family: family.name, split, question: { query, prefix, options }, label });
  }
  return forks;
}
