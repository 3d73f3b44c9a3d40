import { text } from "node:stream/consumers";
import { SMTPServer } from "smtp-server";
import { expect, it, onTestFinished, vi } from "vitest";
import { mailer } from "../src/mail.ts";

it("signs in to an SMTP server and sends both forms of the digest", async () => {
  let received = "";
  const server = new SMTPServer({
    disabledCommands: ["STARTTLS"],
    disableReverseLookup: true,
    onAuth: ({ password }, _, done) => (password === "right" ? done(null, { user: "u" }) : done(new Error("no"))),
    async onData(stream, _, done) {
      received = await text(stream);
      done();
    },
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  onTestFinished(() => new Promise((closed) => server.close(closed)));
  const smtp = {
    host: "127.0.0.1",
    port: server.server.address().port,
    from: "a@example.org",
    user: "u",
    passwordEnv: "PASS",
  };
  const digest = { title: "News", note: "Nothing.", suggestions: [] };
  vi.stubEnv("PASS", "wrong");
  await expect(mailer(smtp, "b@example.org")(digest)).rejects.toThrow("Check forecast.smtp");
  vi.stubEnv("PASS", "right");
  await mailer(smtp, "b@example.org")(digest);
  expect(received).toMatch(/Subject: News.*# News.*<h1>News<\/h1>/s);
});
