import { type Candidate, hashOf, type Step, type Trajectory, unitOf } from "@tasteloop/core";
import { observedIn, writtenIn } from "../../packages/miner/src/actions.ts";
import type { Finding, Quote } from "../../packages/miner/src/proposal.ts";
import { caseName } from "../../packages/miner/src/request.ts";
import { runsOf } from "../../packages/miner/src/runs.ts";
import { squeeze } from "../../packages/miner/src/words.ts";

export const JUDGES = ["judge-1", "judge-2", "judge-3", "judge-4"];

/** The paper's funnel: 4,657 candidates, 1,809 past the rubric, 729 past the trivial filter, 502 released. */
const PROPOSED = 1809 / 4657;
const ALL_RIGHT = { blind: 1 - 729 / 1809, informed: 502 / 729 };

function findingFor(candidate: Candidate, runs: readonly Trajectory[]): Finding {
  const { id, method } = candidate;
  if (unitOf("proposed", id) >= PROPOSED) return { why: "No fork.", reject: "no_fork" };
  const { better, worse } = runsOf(candidate, runs);
  const between = (name: string, from: number, to: number): number => from + Math.floor(unitOf(name, id) * (to - from));
  const quote = (run: Trajectory, step: number, part: (step: Step) => string): Quote => ({
    step,
    quote: squeeze(part(run.steps[step] as Step))
      .slice(0, 60)
      .toWellFormed(),
  });
  // Thirty words, about the paper's median. The first tells the scripted judges which option this is.
  const option = (side: string): string =>
    [
      `${side}-${id}`,
      ...Array.from({ length: 29 }, (_, at) => hashOf(id, side, at).replace(/\d/g, "").slice(0, 3)),
    ].join(" ");
  const options = { why: "Scripted.", better: option("good"), worse: option("poor") };
  const { length } = better.steps;
  if (method === "parallel") {
    const betterChoice = quote(better, between("better", 0, length), writtenIn);
    return { ...options, betterChoice, worseChoice: quote(worse, between("worse", 0, worse.steps.length), writtenIn) };
  }
  const commitment = between("commitment", 0, length - 1);
  const failure = between("failure", commitment, Math.min(commitment + 6, length - 1));
  const recovery = between("recovery", failure + 1, Math.min(failure + 4, length));
  return {
    ...options,
    commitment: quote(better, commitment, writtenIn),
    failure: quote(better, failure, observedIn),
    recovery: quote(better, recovery, writtenIn),
    success: quote(better, between("success", recovery, Math.min(recovery + 4, length)), observedIn),
  };
}

/** Judges err independently, so a dissenter is mostly alone: the worst case for stopping early. */
function vote(judge: string, prompt: string): string {
  const [, first, id] = /^Option A:\n(good|poor)-(\w+)/m.exec(prompt) ?? [];
  const filter = prompt.includes("<task>") ? "informed" : "blind";
  const right = unitOf(judge, filter, id) < ALL_RIGHT[filter] ** (1 / JUDGES.length);
  return `ANSWER: ${right === (first === "good") ? "A" : "B"}`;
}

/** Replies that depend on the case and the model alone, however a request lays the case out. */
export function scriptFor(
  candidates: readonly Candidate[],
  runs: readonly Trajectory[],
): (model: string, prompt: string) => string {
  const findings = new Map(candidates.map((candidate) => [caseName(candidate), findingFor(candidate, runs)]));
  return (model, prompt) => {
    if (JUDGES.includes(model))
      return prompt.endsWith('"HORIZON: <level>".') ? "HORIZON: inferable" : vote(model, prompt);
    const names = [...prompt.matchAll(/^- (case-\w+):/gm)].map(([, name = ""]) => name);
    return JSON.stringify({ cases: names.map((name) => ({ case: name, ...findings.get(name) })) });
  };
}
