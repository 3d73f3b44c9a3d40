import { z } from "zod";

export const SmtpSettings = z.strictObject({
  host: z.string().min(1),
  port: z.int().min(1).max(65_535).default(587),
  from: z.string().min(1),
  user: z.string().optional(),
  passwordEnv: z.string().default("SMTP_PASSWORD"),
});
export type SmtpSettings = z.infer<typeof SmtpSettings>;

export const ForecastSettings = z.strictObject({
  neighbours: z.int().positive().default(10),
  maxTargets: z.int().min(15).default(500),
  /** Targets that one agent forecasts. */
  batch: z.int().positive().default(25),
  maxSteps: z.int().positive().default(40),
  rounds: z.int().nonnegative().default(2),
  smtp: SmtpSettings.optional(),
});
export type ForecastSettings = z.infer<typeof ForecastSettings>;
