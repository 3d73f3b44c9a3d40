import {
  type Action,
  createTask,
  fingerprintOf,
  hashOf,
  plainName,
  redact,
  type Step,
  type Trajectory,
  UserError,
} from "@tasteloop/core";
import type { Run, Source } from "./format.ts";
import { fromNeighbours } from "./outcomes/neighbours.ts";
import { NO_OUTCOME } from "./outcomes/scores.ts";
import { taskText } from "./steps/task-text.ts";

/** A trajectory from another tool, redacted. */
export interface Imported extends Trajectory {
  /** What its harness calls this attempt. */
  attempt?: string;
}

const NAME_LENGTH = 60;

function redactAction(action: Action): Action {
  const output = redact(action.output);
  switch (action.kind) {
    case "command":
      return { ...action, command: redact(action.command), output };
    case "edit":
      return { ...action, paths: action.paths.map(redact), change: redact(action.change), output };
    case "tool":
      return { ...action, name: redact(action.name), input: redact(action.input), output };
  }
}

function redactStep({ text, reasoning, actions, user }: Step): Step {
  const step: Step = { text: redact(text), actions: actions.map(redactAction) };
  if (reasoning) step.reasoning = redact(reasoning);
  if (user) step.user = redact(user);
  return step;
}

function redacted(text: string | null | undefined): string | undefined {
  return text ? redact(text) : undefined;
}

/** Tasks of one name share a split, so a name made from the text also carries the text's hash. */
function nameAfter(instruction: string, fingerprint: string): string {
  const words = [...instruction.slice(0, 4 * NAME_LENGTH).replace(/\s+/g, " ")].slice(0, NAME_LENGTH).join("");
  return `${words.trim()} #${fingerprint.slice(0, 6)}`;
}

/** Turns what a reader found into a trajectory. All text passes through `redact` here, before anything else sees it. */
export function importRun(format: string, found: Run, source: Source, domain: string | undefined): Imported {
  const run = { ...found, ...fromNeighbours(found, source) };
  const asked = taskText(redact(run.instruction));
  const label = redacted(run.name ?? run.attempt);
  const instruction = asked || (label ? `(The log of ${label} does not record its task.)` : "");
  const steps = run.steps.map(redactStep);
  if (steps.length === 0) throw new UserError("the agent took no step");
  if (instruction === "") throw new UserError("no task text: the run has no message from a user");
  const fingerprint = fingerprintOf(instruction);
  const name = redacted(run.name) ?? nameAfter(instruction, fingerprint);
  const outcome = run.outcome ?? NO_OUTCOME;
  return {
    // Made only of what the log holds from its start, so neither a move, nor growth, nor a late result changes it.
    id: hashOf(format, found.name && plainName(found.name), asked && fingerprint, found.mark, found.attempt),
    task: createTask({ name, domain: domain ?? run.domain ?? "engineering", instruction }),
    source: format,
    model: redacted(run.model) ?? null,
    settings: redacted(run.settings) ?? null,
    query: redacted(run.query),
    steps,
    outcome: outcome.status === "unscored" ? { ...outcome, reason: redact(outcome.reason) } : outcome,
    stop: redacted(run.stop)?.replaceAll("\0", ""),
    path: source.path,
    attempt: redacted(run.attempt),
  };
}
