import { z } from "zod";

export const SmtpSettings = z.strictObject({
  host: z.string().min(1).describe("The mail server's name."),
  port: z.int().min(1).max(65_535).default(587).describe("465 starts in TLS; other ports upgrade to it."),
  from: z.string().min(1).describe("The sender's address."),
  user: z.string().optional().describe("The name to sign in with, if the server needs one."),
  passwordEnv: z.string().default("SMTP_PASSWORD").describe("The name of the variable that holds the user's password."),
});
export type SmtpSettings = z.infer<typeof SmtpSettings>;

export const ForecastSettings = z.strictObject({
  neighbours: z
    .int()
    .positive()
    .default(10)
    .describe("How many of the accounts that the person replied to most are read."),
  maxTargets: z.int().min(15).default(500).describe("The most targets in a test set."),
  batch: z.int().positive().default(25).describe("Targets that one agent forecasts."),
  maxSteps: z.int().positive().default(40).describe("The most turns of one forecasting agent."),
  rounds: z.int().nonnegative().default(2).describe("Rounds of coaching."),
  smtp: SmtpSettings.optional().describe("The server that sends the digest by e-mail."),
});
export type ForecastSettings = z.infer<typeof ForecastSettings>;
