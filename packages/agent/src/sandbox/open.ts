import { ContainerSettings } from "../settings.ts";
import type { RunnableTask } from "../task/load.ts";
import { openContainer, prepareImage } from "./container.ts";
import { type Engine, findEngine } from "./engine.ts";
import type { Sandbox } from "./sandbox.ts";

/** Throws a `UserError` when the task needs an engine and there is none, and a `SandboxError` when it cannot start. */
export type OpenSandbox = (task: RunnableTask, signal?: AbortSignal) => Promise<Sandbox>;

/** Make one for a run: it looks for the engine once, and pulls or builds each image once. */
export function sandboxOpener(settings: ContainerSettings = ContainerSettings.parse({})): OpenSandbox {
  let found: Promise<Engine> | undefined;
  const images = new Map<string, Promise<string>>();
  return async (task, signal) => {
    if (task.sandbox === "embedded") return (await import("./embedded.ts")).openEmbedded(task);
    found ??= findEngine(settings);
    const engine = await found;
    const key = task.manifest.environment.docker_image ?? task.folder;
    const image = images.get(key) ?? prepareImage(engine, task, signal);
    images.set(key, image);
    return openContainer({ engine, settings, task, image: await image }, signal);
  };
}
