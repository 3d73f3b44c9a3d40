/** The kinds of work that a worker can take. Apart from the settings, so that `--help` need not load zod. */
export const ROLES = ["rollout", "replay", "train"] as const;
export type Role = (typeof ROLES)[number];
