import type { Drop, Step, Trajectory } from "@tasteloop/core";
import { observedIn, writtenIn } from "./actions.ts";
import type { DetourProposal, ParallelProposal, Quote } from "./proposal.ts";
import { tamperingIn } from "./tampering.ts";
import { squeeze } from "./words.ts";

/** What a transcript puts before a line, which a generator may copy along with it. */
const LINE_MARK = /^(?:\[\d+\] )?(?:AGENT:|USER:|TOOL:|\$) /;

export function holds(text: string, quote: string): boolean {
  const wanted = squeeze(quote)
    .replace(LINE_MARK, "")
    .replace(/^EDIT: /, "edit ");
  return /[\p{L}\p{N}]/u.test(wanted) && squeeze(text).includes(wanted);
}

function misquoted(run: Trajectory, role: string, { step, quote }: Quote, part: (step: Step) => string): Drop | null {
  const cited = run.steps[step];
  if (cited && holds(part(cited), quote)) return null;
  if (cited && part === observedIn && holds(writtenIn(cited), quote)) {
    return { reason: "unobserved", detail: `The ${role} at step ${step} is the agent's own word, not an output.` };
  }
  return { reason: "misquoted", detail: `The ${role} ${JSON.stringify(quote)} is not in step ${step}.` };
}

export function checkParallel(proposal: ParallelProposal, better: Trajectory, worse: Trajectory): Drop | null {
  return (
    misquoted(better, "better choice", proposal.betterChoice, writtenIn) ??
    misquoted(worse, "worse choice", proposal.worseChoice, writtenIn)
  );
}

export function checkDetour({ commitment, failure, recovery, success }: DetourProposal, run: Trajectory): Drop | null {
  if (!(commitment.step <= failure.step && failure.step < recovery.step && recovery.step <= success.step)) {
    const steps = [commitment, failure, recovery, success].map(({ step }) => step).join(", ");
    return { reason: "out_of_order", detail: `Commitment, failure, recovery and success are at steps ${steps}.` };
  }
  const tampering = tamperingIn(run);
  if (tampering && tampering.step <= success.step) {
    return { reason: "tampering", detail: `The run changed ${tampering.path} at step ${tampering.step}.` };
  }
  return (
    misquoted(run, "commitment", commitment, writtenIn) ??
    misquoted(run, "failure", failure, observedIn) ??
    misquoted(run, "recovery", recovery, writtenIn) ??
    misquoted(run, "success", success, observedIn) ??
    unobservedFailure(failure, success)
  );
}

function unobservedFailure(failure: Quote, success: Quote): Drop | null {
  if (!/^\(?exit=0\)?$/.test(failure.quote.trim()) && squeeze(failure.quote) !== squeeze(success.quote)) return null;
  return { reason: "unobserved", detail: `${JSON.stringify(failure.quote)} does not tell failure from success.` };
}
