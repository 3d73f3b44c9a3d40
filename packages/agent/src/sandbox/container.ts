import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { hashOf } from "@tasteloop/core";
import type { ContainerSettings } from "../settings.ts";
import type { RunnableTask } from "../task/load.ts";
import { networkModes } from "../task/manifest.ts";
import { type Engine, OWNER_LABEL } from "./engine.ts";
import { collectOutput } from "./output.ts";
import {
  exportsOf,
  type Frozen,
  quote,
  type Ran,
  READ_LIMIT,
  type RunOptions,
  type Sandbox,
  SandboxError,
} from "./sandbox.ts";
import { openShell, type Shell } from "./shell.ts";

/** Both engines hand the host's proxy settings, passwords included, to a container that does not set its own. */
const PROXIES = ["HTTP", "HTTPS", "FTP", "ALL", "NO"].flatMap((kind) => [
  `${kind}_PROXY`,
  `${kind.toLowerCase()}_proxy`,
]);
const COUNT_PROCESSES = "set -- /proc/[0-9]*; echo $#";
/** Left out: caches that hold times, and the system itself when the working folder is `/`. */
const LIST_FILES = `hash find md5sum || exit
find "$PWD" /tmp -xdev \\( -name .git -o -name __pycache__ -o -name node_modules -o -path /usr -o -path /var \\
  -o -path /etc -o -path /run -o -path /proc -o -path /sys -o -path /dev \\) -prune \\
  -o -type f -size -16384k \\( ! -perm -100 -o -print \\) -exec md5sum {} + -o -print
true`;
const STATE_SECONDS = 10;

export interface ContainerPlan {
  engine: Engine;
  settings: ContainerSettings;
  task: RunnableTask;
  image: string;
}

function runArguments({ engine, settings, task, image }: ContainerPlan, name: string): string[] {
  const { environment } = task.manifest;
  const mode = networkModes(task.manifest)[0] ?? (settings.networkByDefault ? "public" : "no-network");
  const memory = environment.memory_mb ?? environment.memory;
  const flags = {
    name,
    label: OWNER_LABEL,
    hostname: "sandbox",
    "stop-timeout": 0,
    "pids-limit": 4096,
    "log-driver": "none",
    network: mode === "public" ? settings.network : "none",
    memory: memory && `${memory}m`,
    "memory-swap": memory && `${memory}m`,
    cpus: environment.cpus && Math.min(environment.cpus, engine.cpus),
  };
  const variables = { ...Object.fromEntries(PROXIES.map((proxy) => [proxy, ""])), ...environment.env };
  return [
    ...["run", "--interactive", "--rm"],
    ...Object.entries(flags).flatMap(([flag, value]) => (value === undefined ? [] : [`--${flag}=${value}`])),
    ...Object.entries(variables).map(([key, value]) => `--env=${key}=${value}`),
    ...[image, "bash"],
  ];
}

async function ask(shell: Shell, script: string, timeoutSeconds: number, signal?: AbortSignal): Promise<string | null> {
  const parts: string[] = [];
  const code = await shell.send({
    script,
    timeoutSeconds,
    signal,
    internal: true,
    onOutput: (text) => parts.push(text),
  });
  return code === 0 ? parts.join("") : null;
}

async function waitUntilHealthy(sandbox: Sandbox, { manifest }: RunnableTask, signal?: AbortSignal): Promise<void> {
  const check = manifest.environment.healthcheck;
  if (!check) return;
  const countFrom = Date.now() + check.start_period_sec * 1000;
  for (let failures = 0; ; await sleep(check.interval_sec * 1000, undefined, { signal })) {
    const { exitCode, output } = await sandbox.run(check.command, { timeoutSeconds: check.timeout_sec, signal });
    if (exitCode === 0) return;
    if (Date.now() >= countFrom && ++failures >= check.retries) {
      throw new SandboxError(`The task's healthcheck failed. ${output}`.trim());
    }
  }
}

/** Starts a container and readies it. `files` is a host folder for its working folder. Nothing is ever mounted. */
async function start(plan: ContainerPlan, files: string | null, signal?: AbortSignal): Promise<Sandbox> {
  const { engine, task } = plan;
  const name = `tasteloop-${randomUUID()}`;
  const main = openShell(engine.program, runArguments(plan, name));
  const shells = new Map<string | undefined, Shell>([[undefined, main]]);
  let workdir = task.manifest.environment.workdir;
  let idleProcesses = 0;
  let tooLarge = false;

  const shellOf = (user: string | undefined): Shell => {
    const shell =
      shells.get(user) ?? openShell(engine.program, ["exec", "--interactive", `--user=${user}`, name, "bash"]);
    shells.set(user, shell);
    return shell;
  };
  const inWorkdir = (script: string): string => `cd ${quote(workdir ?? "/")}; ${script}`;
  const countProcesses = async (): Promise<number> =>
    Number(await ask(main, COUNT_PROCESSES, 60)) - new Set(shells.values()).size;

  const sandbox: Sandbox = {
    async run(command: string, { timeoutSeconds, user, env, signal }: RunOptions): Promise<Ran> {
      const script = inWorkdir(`${exportsOf(env)}eval ${quote(command)}`);
      const output = collectOutput();
      const exitCode = await shellOf(user).send({ script, timeoutSeconds, signal, onOutput: output.push });
      return { exitCode, output: output.text() };
    },
    async upload(folder: string, target: string): Promise<void> {
      await engine.call(["cp", `${folder}/.`, `${name}:${target}`]);
    },
    read(path: string): Promise<string | null> {
      const file = quote(path);
      return ask(shellOf("0"), `[ -f ${file} ] && [ $(wc -c <${file}) -le ${READ_LIMIT} ] && cat ${file}`, 120);
    },
    async state(): Promise<string | undefined> {
      const listing = tooLarge ? null : await ask(main, inWorkdir(LIST_FILES), STATE_SECONDS);
      tooLarge = !listing;
      return listing ? hashOf(listing.split("\n").sort()) : undefined;
    },
    async freeze(): Promise<Frozen | null> {
      if ((await countProcesses()) > idleProcesses) return null;
      const image = `localhost/tasteloop-snapshot:${randomUUID()}`;
      // A container too large to copy in time can still be restored by replay.
      if ((await engine.call(["commit", name, image]).catch(() => null)) === null) return null;
      return {
        open: (signal) => start({ ...plan, image }, null, signal),
        dispose: async () => void (await engine.call(["image", "rm", "--force", image])),
      };
    },
    async close(): Promise<void> {
      const exits = await Promise.all([...new Set(shells.values())].map((shell) => shell.close()));
      if (exits.includes(false)) await engine.call(["rm", "--force", name]).catch(() => {});
    },
  };

  try {
    const [uid, home] = ((await ask(main, 'echo "$UID"; pwd', 120, signal)) ?? "").split("\n");
    if (!home) throw new SandboxError("The container's shell did not start within 120 s.");
    if (uid === "0") shells.set("0", main);
    if (workdir) await ask(shellOf("0"), `mkdir -p ${quote(workdir)}`, 60, signal);
    workdir ??= home;
    if (files) await sandbox.upload(files, workdir);
    await waitUntilHealthy(sandbox, task, signal);
    idleProcesses = await countProcesses();
    return sandbox;
  } catch (error) {
    await sandbox.close();
    throw error;
  }
}

/** As in Harbor, `environment/` is copied in only when it is not the context of a Dockerfile. */
export function openContainer(plan: ContainerPlan, signal?: AbortSignal): Promise<Sandbox> {
  const folder = join(plan.task.folder, "environment");
  return start(plan, existsSync(folder) && !existsSync(join(folder, "Dockerfile")) ? folder : null, signal);
}

/** Pulls or builds a task's image, and returns its name or id. The engine's layer cache makes a second build quick. */
export async function prepareImage(
  engine: Engine,
  { task, folder, manifest }: RunnableTask,
  signal?: AbortSignal,
): Promise<string> {
  const { docker_image: named, build_timeout_sec: timeoutSeconds } = manifest.environment;
  const options = { timeoutSeconds, signal };
  if (named) {
    await engine.call(["image", "inspect", named], options).catch(() => engine.call(["pull", named], options));
    return named;
  }
  const tag = `--tag=localhost/tasteloop-task:${task.id}`;
  const printed = await engine.call(["build", "--quiet", "--force-rm", tag, join(folder, "environment")], options);
  return printed.split("\n").at(-1) ?? "";
}
