import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { assetPath } from "@tasteloop/core";
import { expect, onTestFinished, vi } from "vitest";
import { scratchDir } from "../../../test/support/scratch.ts";

const BIN = process.env.TASTELOOP_TEST_CLI ?? assetPath("apps/orchestrator/bin/tasteloop.js");
const HEADING_OR_BLOCK = /^## (?<heading>.+)$|^```(?<kind>\w*)\n(?<text>[^`]*)```$/gm;

/** What each command that stays up says once it is at work. */
const READY = { serve: "Dashboard: ", worker: "taking train", run: "loop: round 2" };

export interface Reader {
  /** The folder in which a section's commands are typed. */
  folderFor(heading: string): string;
  env: NodeJS.ProcessEnv;
  /** The page's addresses, and those of their stand-ins. */
  addresses?: Record<string, string>;
}

function shellEnv(env: NodeJS.ProcessEnv) {
  const bin = scratchDir({ tasteloop: `#!/bin/sh\nexec '${process.execPath}' '${BIN}' "$@"\n` });
  chmodSync(join(bin, "tasteloop"), 0o755);
  const own = Object.entries(process.env).filter(
    ([name]) => !/^(OPENAI|ANTHROPIC|HF)_|DATABASE_URL|_PROXY$/i.test(name),
  );
  return { ...Object.fromEntries(own), PATH: `${bin}:${process.env.PATH}`, ...env };
}

/** Gives what the command printed by the time that it ended, or was ready. */
async function type(command: string, exports: string[], cwd: string, env: NodeJS.ProcessEnv) {
  const staysUp = command.includes("# stays up");
  const child = spawn("bash", ["-ec", [...exports, `exec ${command} `].join("\n")], {
    cwd,
    env,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const ended = once(child, "close");
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await ended;
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text) => {
      output += text;
    });
  }
  if (!staysUp) await ended;
  else await vi.waitUntil(() => child.exitCode !== null || output.includes(READY[command.split(" ")[1]]), 300_000);
  expect(child.exitCode, `${command}\n${output}`).toBe(staysUp ? null : 0);
  return output;
}

/** Does all that a page of the manual says, in order. Gives a way to find what a command printed, the last time it ran. */
export async function followPage(name: string, { folderFor, env, addresses = {} }: Reader) {
  const page = readFileSync(assetPath(`docs/${name}.md`), "utf8");
  expect(page, "a command outside a block would go untested").not.toMatch(/`tasteloop /);
  const local = Object.entries(addresses).reduce((text, [address, standIn]) => text.replaceAll(address, standIn), page);
  const shell = shellEnv(env);
  const exports = new Map<string, string[]>();
  const printed: [command: string, output: string][] = [];
  let dir = "";
  for (const { groups } of local.matchAll(HEADING_OR_BLOCK)) {
    const { heading, kind, text } = groups;
    if (heading) dir = folderFor(heading);
    else if (kind === "csv") writeFileSync(join(dir, "results.csv"), text);
    else if (kind === "yaml")
      expect(readFileSync(join(dir, "tasteloop.yaml"), "utf8").replace(/^(#.*\n)*\n/, "")).toBe(text);
    else {
      expect(kind).toBe("sh");
      for (const command of text.trim().split("\n")) {
        expect(command, "an address that has no stand-in").not.toMatch(/:\/\/(?!([^/@]*@)?(127\.0\.0\.1|localhost)\b)/);
        const earlier = exports.get(dir) ?? [];
        if (command.startsWith("export ")) exports.set(dir, [...earlier, command]);
        else printed.push([command, await type(command, earlier, dir, shell)]);
      }
    }
  }
  expect(printed.length).toBeGreaterThan(0);
  return (words: string) => printed.findLast(([command]) => command.includes(words))?.[1];
}
