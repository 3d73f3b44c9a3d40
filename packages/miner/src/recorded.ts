import { type Candidate, clip, type Mined, type Trajectory } from "@tasteloop/core";
import type { Model, ScoreRequest } from "@tasteloop/models";
import { assemble } from "./assemble.ts";
import { findDetours, findDivergences } from "./decisions.ts";
import { NEXT_STEP_LEAD, nextStepPrompt, RECORDED_PROMPT_VERSION } from "./prompts.ts";
import type { Proposal } from "./proposal.ts";
import { runsOf } from "./runs.ts";
import { transcriptOf } from "./transcript.ts";

/** Characters of the task, and of the latest steps, that a small model is shown. */
const GLIMPSE = 500;
const MOST_WEIGHED = 3;

interface Shortlist {
  results: [Mined, ...Mined[]];
  /** Set when there is more than one to choose from. */
  request: ScoreRequest | null;
}

/** The decisions that code finds in a candidate and that pass every check, or else the first that does not. */
export function shortlist(candidate: Candidate, runs: readonly Trajectory[], model: string): Shortlist {
  const { better, worse } = runsOf(candidate, runs);
  const generator = { model, promptVersion: RECORDED_PROMPT_VERSION };
  const origin = { candidate, better, worse, generator, wording: "recorded" } as const;
  const proposals: Proposal[] = candidate.method === "detour" ? findDetours(better) : findDivergences(better, worse);
  const tried = proposals.slice(0, MOST_WEIGHED).map((proposal) => ({ proposal, mined: assemble(proposal, origin) }));
  const [first, ...rest] = tried.filter(({ mined }) => !mined.drop);
  if (!first) {
    const none = { reject: "no_fork", why: "The runs have no two differing actions with a like aim." } as const;
    return { results: [tried[0]?.mined ?? assemble(none, origin)], request: null };
  }
  const at = first.mined.fork?.prefixSteps ?? 0;
  const rivals = rest.filter(({ mined }) => mined.fork?.prefixSteps === at);
  if (rivals.length === 0) return { results: [first.mined], request: null };
  const latest = transcriptOf(better.steps, { from: Math.max(0, at - 2), to: at, detail: GLIMPSE / 4 });
  const text = nextStepPrompt(clip(better.task.instruction, GLIMPSE), clip(latest, GLIMPSE));
  const choices = [first, ...rivals].map(({ proposal }) => ` ${proposal.worse}`);
  return {
    results: [first.mined, ...rivals.map(({ mined }) => mined)],
    request: { messages: [{ role: "user", text }], lead: NEXT_STEP_LEAD, choices },
  };
}

/** Of the worse options that code offers, the model takes the one that it finds most tempting at that step. */
export async function mineRecorded(
  generator: Model,
  candidate: Candidate,
  runs: readonly Trajectory[],
  signal?: AbortSignal,
): Promise<Mined> {
  const { results, request } = shortlist(candidate, runs, generator.name);
  const scores = request && (await generator.score?.({ ...request, signal }));
  const appeal = scores?.choices.map(({ logProb, tokens }) => logProb / tokens) ?? [];
  return results[appeal.indexOf(Math.max(...appeal))] ?? results[0];
}
