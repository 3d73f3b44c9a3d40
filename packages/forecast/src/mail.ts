import { messageOf, UserError } from "@tasteloop/core";
import { type Digest, digestHtml, digestMarkdown } from "./digest.ts";
import type { SmtpSettings } from "./settings.ts";

const LOOPBACK = ["localhost", "127.0.0.1", "::1"];

/** Checks the settings at once, so that a fault in them costs no model call. */
export function mailer(
  smtp: SmtpSettings | undefined,
  to: string,
  env: NodeJS.ProcessEnv = process.env,
): (digest: Digest) => Promise<void> {
  if (!smtp) throw new UserError("Set forecast.smtp.host and forecast.smtp.from in tasteloop.yaml to send e-mail.");
  const { host, port, from, user, passwordEnv } = smtp;
  const pass = env[passwordEnv];
  if (user && !pass) throw new UserError(`Set ${passwordEnv} to the password of the SMTP user.`);
  return async (digest) => {
    const { createTransport } = await import("nodemailer");
    const auth = user ? { user, pass } : undefined;
    const transport = createTransport({ host, port, auth, secure: port === 465, requireTLS: !LOOPBACK.includes(host) });
    await transport
      .sendMail({ from, to, subject: digest.title, text: digestMarkdown(digest), html: digestHtml(digest) })
      .catch((error: unknown) => {
        throw new UserError(`${host}:${port} did not take the e-mail (${messageOf(error)}). Check forecast.smtp.`);
      });
  };
}
