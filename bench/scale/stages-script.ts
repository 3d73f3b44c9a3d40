import { hashOf, unitOf } from "@tasteloop/core";
import type { Scripted, Seen } from "../../test/support/endpoint.ts";

/** The agent's steps before it decides. */
const LOOKS = 3;

export function configFor(baseUrl: string): object {
  const model = (name: string): object => ({
    provider: "openai",
    model: name,
    baseUrl,
    price: { input: 0, output: 0 },
  });
  const models = Object.fromEntries(["agent", "generator", "judge", "fast", "deep"].map((name) => [name, model(name)]));
  return { models, roles: { agent: "agent", generator: "generator", judges: ["judge"] } };
}

/** Looks around, then writes the answer one of two ways. Only the first passes. */
function agentTurn({ messages, index }: Seen): Scripted {
  const done = messages.filter(({ role }) => role === "tool").length;
  const last = messages.at(-1)?.text ?? "";
  if (last.includes("chosen")) return "Done.";
  const way = unitOf(index) < 0.5 ? "sort -n" : "sort -r";
  const command =
    done < LOOKS ? `head -${done + 1} numbers | tee notes-${done}` : `${way} numbers > answer; echo chosen`;
  return { toolCalls: [{ name: "bash", args: { command } }] };
}

function optionsFor(name: string): { why: string; better: string; worse: string } {
  const option = (side: string): string =>
    [side, ...Array.from({ length: 24 }, (_, at) => hashOf(name, side, at).replace(/\d/g, "").slice(0, 4))].join(" ");
  return { why: "Scripted.", better: option("Good"), worse: option("Poor") };
}

/** A fork in every case of the seeded runs, near their end. In the agent's runs, one for each pair. */
function findings(prompt: string): string {
  const last = Number(/.*^\[(\d+)\] \$/ms.exec(prompt)?.[1]);
  const at = (back: number, quote: string): object => ({ step: last - back, quote });
  const cases = [...prompt.matchAll(/^- (case-\w+): (\w+)/gm)].map(([, name = "", method]) => {
    if (prompt.includes("numbers > answer")) {
      const [better, worse] = ["sort -n", "sort -r"].map((way) => `${way} numbers > answer; echo chosen`);
      const pair = { why: "Scripted.", better, worse, betterChoice: at(0, "sort -n"), worseChoice: at(0, "sort -r") };
      return { case: name, ...(method === "parallel" ? pair : { why: "Smooth.", reject: "no_detour" }) };
    }
    const detour = { commitment: at(1, "pytest"), failure: at(1, "ImportError"), recovery: at(0, "bin/check") };
    const evidence =
      method === "parallel"
        ? { betterChoice: at(4, "python"), worseChoice: at(4, "python") }
        : { ...detour, success: at(0, "checks passed") };
    return { case: name, ...optionsFor(name), ...evidence };
  });
  return JSON.stringify({ cases });
}

/** One instant endpoint for every role. The judge finds nothing trivial and accepts everything. */
export function reply(request: Seen): Scripted {
  const { model, prompt } = request;
  if (model === "agent") return agentTurn(request);
  if (model === "generator") return findings(prompt);
  if (prompt.endsWith('"HORIZON: <level>".')) return "HORIZON: inferable";
  const isFirst = /^Option A:\n(?:Good|sort -n)/m.test(prompt);
  const isRight = model === "judge" ? prompt.includes("<task>") : unitOf(request.index) < 0.7;
  return `ANSWER: ${isFirst === isRight ? "A" : "B"}`;
}
