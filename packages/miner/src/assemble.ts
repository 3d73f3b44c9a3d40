import {
  type Branch,
  type Candidate,
  Citation,
  clip,
  type Fork,
  hashOf,
  type Mined,
  type Provenance,
  renderSteps,
  type Side,
  type Trajectory,
  unitOf,
} from "@tasteloop/core";
import { checkDetour, checkParallel } from "./evidence.ts";
import { createFold } from "./fold.ts";
import { checkPrefix, checkWording } from "./hindsight.ts";
import type { DetourProposal, Finding, ParallelProposal, Quote } from "./proposal.ts";
import { checkOptions } from "./rubric.ts";
import { outcomeInWords, transcriptOf } from "./transcript.ts";
import type { Wording } from "./wording.ts";

/** Characters kept of one output in a continuation: as many as in a prefix. */
const CONTINUATION_DETAIL = 700;
/** About as much as a judge is ever shown of one. */
const CONTINUATION_CHARACTERS = 240_000;

export interface Origin {
  candidate: Candidate;
  /** The run that the prefix comes from. */
  better: Trajectory;
  /** For a detour, the same run. */
  worse: Trajectory;
  generator: Provenance;
  wording: Wording;
}

function branch(run: Trajectory, from: number, to: number, outcome: string): Branch {
  const continuation = transcriptOf(run.steps, { from, to, detail: CONTINUATION_DETAIL, fold: createFold() });
  return { trajectoryId: run.id, step: from, continuation: clip(continuation, CONTINUATION_CHARACTERS), outcome };
}

function parallelBranches({ betterChoice, worseChoice }: ParallelProposal, origin: Origin): [Branch, Branch] {
  const toEnd = (run: Trajectory, { step }: Quote): Branch =>
    branch(run, step, run.steps.length, outcomeInWords(run.outcome));
  return [toEnd(origin.better, betterChoice), toEnd(origin.worse, worseChoice)];
}

function detourBranches({ commitment, failure, recovery, success }: DetourProposal, run: Trajectory): [Branch, Branch] {
  const shown = ({ quote }: Quote): string => `The output was "${clip(quote, 200)}".`;
  return [
    branch(run, recovery.step, success.step + 1, shown(success)),
    branch(run, commitment.step, recovery.step, shown(failure)),
  ];
}

/** Turns a generator's finding into a fork, and puts it through every check that needs no model. */
export function assemble(finding: Finding, origin: Origin): Mined {
  const { candidate, better, worse, generator, wording } = origin;
  if ("reject" in finding) {
    return { candidate, generator, fork: null, drop: { reason: finding.reject, detail: finding.why } };
  }
  const isDetour = "commitment" in finding;
  const unfounded = isDetour ? checkDetour(finding, better) : checkParallel(finding, better, worse);
  if (unfounded) return { candidate, generator, fork: null, drop: unfounded };

  const at = isDetour ? finding.commitment.step : finding.betterChoice.step;
  const worseAt = isDetour ? at : finding.worseChoice.step;
  const place = hashOf("fork", candidate.id);
  const label: Side = unitOf("label", place) < 0.5 ? 0 : 1;
  const placed = <Item>([good, bad]: [Item, Item]): [Item, Item] => (label === 0 ? [good, bad] : [bad, good]);
  const { task, query = task.instruction } = better;
  const fork: Fork = {
    // Another project may word the same candidate otherwise, and answers are kept and paired by id.
    id: hashOf(place, at, finding.better, finding.worse),
    task,
    method: candidate.method,
    source: better.source,
    question: {
      query,
      prefix: renderSteps(better.steps, 0, at),
      options: placed([finding.better, finding.worse]),
    },
    prefixSteps: at,
    label,
    evidence: {
      why: finding.why,
      branches: placed(isDetour ? detourBranches(finding, better) : parallelBranches(finding, origin)),
      citations: isDetour ? Citation.shape.role.options.map((role) => ({ role, ...finding[role] })) : [],
    },
    generator,
  };
  const prefix = better.steps.slice(0, at);
  const drop =
    checkOptions(finding.better, finding.worse, query, wording) ??
    checkWording(finding.better, query, prefix, better.steps.slice(at)) ??
    checkWording(finding.worse, query, prefix, worse.steps.slice(worseAt)) ??
    checkPrefix(finding, prefix);
  return { candidate, generator, fork, drop };
}
