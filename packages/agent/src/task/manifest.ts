import { z } from "zod";

const MEGABYTES = { K: 1 / 1024, M: 1, G: 1024 };

const seconds = z.number().positive().max(2_000_000);
const user = z.union([z.string(), z.int()]).transform(String).optional();
const networkMode = z.enum(["no-network", "public", "allowlist"]).optional();
const variables = z.record(z.string().regex(/^[A-Za-z_]\w*$/), z.string()).default({});

const size = z
  .string()
  .trim()
  .toUpperCase()
  .regex(/^\d+(\.\d+)?[KMG]$/, 'expected a size such as "512M" or "2G"')
  .transform((text) => Math.ceil(Number.parseFloat(text) * MEGABYTES[text.at(-1) as keyof typeof MEGABYTES]));

const Healthcheck = z.object({
  command: z.string(),
  interval_sec: seconds.default(5),
  timeout_sec: seconds.default(30),
  start_period_sec: z.number().nonnegative().default(0),
  retries: z.int().positive().default(3),
});

/** The parts of Harbor's `task.toml` (schema 1.4) that bear on a run. Like Harbor, it ignores unknown keys. */
export const Manifest = z.object({
  task: z.object({ name: z.string().min(1) }).optional(),
  metadata: z
    .object({
      tasteloop: z
        .strictObject({
          domain: z.string().trim().toLowerCase().min(1).default("engineering"),
          candidates: z.array(z.array(z.string().trim().min(1)).min(1)).default([]),
        })
        .prefault({}),
    })
    .prefault({}),
  agent: z.object({ timeout_sec: seconds.optional(), user, network_mode: networkMode }).prefault({}),
  verifier: z
    .object({
      timeout_sec: seconds.default(600),
      env: variables,
      user,
      network_mode: networkMode,
      environment_mode: z.enum(["shared", "separate"]).optional(),
      environment: z.unknown().optional(),
    })
    .prefault({}),
  environment: z
    .object({
      docker_image: z
        .string()
        .regex(/^\w\S*$/, "expected an image name")
        .optional(),
      build_timeout_sec: seconds.default(600),
      os: z.string().toLowerCase().default("linux"),
      cpus: z.number().positive().optional(),
      memory_mb: z.int().positive().optional(),
      memory: size.optional(),
      gpus: z.int().nonnegative().default(0),
      tpu: z.unknown().optional(),
      mcp_servers: z.array(z.unknown()).default([]),
      network_mode: networkMode,
      allow_internet: z.boolean().optional(),
      workdir: z.string().startsWith("/").optional(),
      env: variables,
      healthcheck: Healthcheck.optional(),
    })
    .prefault({}),
  steps: z.array(z.unknown()).default([]),
});
export type Manifest = z.infer<typeof Manifest>;

/** The embedded sandbox's room for files, in megabytes. */
export function embeddedRoomMb({ environment }: Manifest): number {
  return environment.memory_mb ?? environment.memory ?? 256;
}

/** The network mode of the agent and of the verifier. Undefined where the task says nothing. */
export function networkModes({ environment, agent, verifier }: Manifest): z.infer<typeof networkMode>[] {
  const legacy = environment.allow_internet ? "public" : "no-network";
  const baseline = environment.network_mode ?? (environment.allow_internet === undefined ? undefined : legacy);
  return [agent.network_mode ?? baseline, verifier.network_mode ?? baseline];
}

/** A setting that Tasteloop cannot honour. To run without it would give an outcome that means something else. */
export function unsupportedSetting(manifest: Manifest): string | undefined {
  const { environment, verifier } = manifest;
  const modes = networkModes(manifest);
  if (manifest.steps.length > 0) return "[[steps]]";
  if (environment.os !== "linux") return `os = "${environment.os}"`;
  if (environment.gpus > 0 || environment.tpu) return "a GPU or TPU";
  if (environment.mcp_servers.length > 0) return "mcp_servers";
  if (verifier.environment || verifier.environment_mode === "separate") return "a separate verifier environment";
  if (modes.includes("allowlist")) return 'network_mode = "allowlist"';
  if (modes[0] !== modes[1]) return "a different network_mode for the agent and the verifier";
  return undefined;
}
