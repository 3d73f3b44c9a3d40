import { z } from "zod";

export const ContainerSettings = z.strictObject({
  /** The first of Podman and Docker that answers, when left out. */
  engine: z.enum(["podman", "docker"]).optional(),
  /** The engine's network that a task joins when it is granted one. */
  network: z.string().min(1).optional(),
  /** Harbor's own default: a task that says nothing about the network gets one. */
  networkByDefault: z.boolean().default(false),
});
export type ContainerSettings = z.infer<typeof ContainerSettings>;

export const ExternalAgentSettings = z.strictObject({
  /** Runs inside the task's sandbox. */
  command: z.string().min(1),
  /** A host folder that is copied to /agent first. */
  upload: z.string().min(1).optional(),
  /** Host variables that this command, and nothing else in the sandbox, is given. */
  passEnv: z.array(z.string().regex(/^[A-Za-z_]\w*$/)).default([]),
});
export type ExternalAgentSettings = z.infer<typeof ExternalAgentSettings>;

export const RolloutSettings = z.strictObject({
  attempts: z.int().positive().default(4),
  /** Attempts at once. By default it follows the model's own limit. */
  concurrency: z.int().positive().optional(),
  maxSteps: z.int().positive().default(100),
  commandTimeoutSeconds: z.number().positive().max(86_400).default(120),
  containers: ContainerSettings.extend({ concurrency: z.int().positive().default(8) }).prefault({}),
  external: ExternalAgentSettings.optional(),
});
export type RolloutSettings = z.infer<typeof RolloutSettings>;
