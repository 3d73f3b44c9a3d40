import { isDeepStrictEqual } from "node:util";
import { type Candidate, clip, hashOf, type Mined, type Trajectory, UserError } from "@tasteloop/core";
import { cutOffMessage, fitsTokens, type Message, type Model } from "@tasteloop/models";
import { assemble } from "./assemble.ts";
import { createFold } from "./fold.ts";
import * as prompts from "./prompts.ts";
import { entriesOf, FINDINGS, type Finding } from "./proposal.ts";
import { runsOf } from "./runs.ts";
import { briefOf, DETAIL, outcomeInWords, transcriptOf } from "./transcript.ts";

/** Tried in turn until a reading fits. Steps are cut out only when the least detail is still too much. */
const DETAILS = [DETAIL, 600, 300, 150];
const LEAST_SHARED_STEPS = 2;
const REPLY_TOKENS = { base: 1000, perCase: 500 };

export function caseName({ id }: Pick<Candidate, "id">): string {
  return `case-${id.slice(0, 6)}`;
}

function runName(id: string): string {
  return `run-${hashOf(id).slice(0, 6)}`;
}

/** The earlier run that opens most like this one, as a branch's parent does, and for how many steps. */
function sharedOpening(run: Trajectory, earlier: readonly Trajectory[]): { name: string; steps: number } | undefined {
  const openings = earlier.map(({ id, steps }) => {
    const parting = run.steps.findIndex((step, at) => !isDeepStrictEqual(step, steps[at]));
    return { name: runName(id), steps: parting < 0 ? run.steps.length : parting };
  });
  return openings.filter(({ steps }) => steps >= LEAST_SHARED_STEPS).sort((one, other) => other.steps - one.steps)[0];
}

function render(cases: readonly Candidate[], runs: readonly Trajectory[], detail: number, room: number): string {
  const fold = createFold();
  const sections = runs.map((run, at) => {
    const [name, shared] = [runName(run.id), sharedOpening(run, runs.slice(0, at))];
    const pointer = shared && prompts.sameOpening(shared.steps, shared.name);
    const steps = transcriptOf(run.steps, { from: shared?.steps, detail, fold, name });
    const transcript = [...briefOf(run), pointer, steps].filter(Boolean).join("\n");
    return prompts.runSection(name, outcomeInWords(run.outcome), clip(transcript, room));
  });
  const lines = cases.map((candidate) => {
    const [first = "", second] = candidate.trajectoryIds.map(runName);
    const name = caseName(candidate);
    return second ? prompts.parallelCase(name, first, second) : prompts.detourCase(name, first);
  });
  const task = prompts.taskSection(clip(runs[0]?.task.instruction ?? "", room));
  return [task, ...sections, prompts.casesSection(lines)].join("\n\n");
}

/** The request for some candidates of one task, in as much detail as `tokens` allow. */
export async function readingMessages(
  cases: readonly Candidate[],
  runs: readonly Trajectory[],
  tokens: number,
): Promise<Message[]> {
  const needed = [...new Set(cases.flatMap((candidate) => Object.values(runsOf(candidate, runs))))];
  for (let [level, room] = [0, Number.POSITIVE_INFINITY]; room > 200; level++) {
    const text = render(cases, needed, DETAILS[level] ?? Math.min(...DETAILS), room);
    if (await fitsTokens(`${prompts.GENERATOR_SYSTEM}${text}`, tokens)) {
      return [
        { role: "system", text: prompts.GENERATOR_SYSTEM, cache: true },
        { role: "user", text },
      ];
    }
    if (level >= DETAILS.length - 1) room = Math.floor(0.8 * Math.min(room, text.length, 5 * tokens));
  }
  throw new UserError(
    `${tokens} tokens cannot hold a run. Raise the generator's contextTokens, or mine.readingTokens.`,
  );
}

/** The cases that a reply answers. One that it skips or garbles is left out, to be asked again. */
function findingsIn(reply: string, cases: readonly Candidate[]): { candidate: Candidate; finding: Finding }[] {
  const entries = entriesOf(reply);
  return cases.flatMap((candidate) => {
    const finding = FINDINGS[candidate.method].safeParse(entries.get(caseName(candidate))).data;
    return finding ? { candidate, finding } : [];
  });
}

export function readReply(
  reply: string,
  cases: readonly Candidate[],
  runs: readonly Trajectory[],
  model: string,
): Mined[] {
  const generator = { model, promptVersion: prompts.MINE_PROMPT_VERSION };
  return findingsIn(reply, cases).map(({ candidate, finding }) =>
    assemble(finding, { candidate, ...runsOf(candidate, runs), generator, wording: "worded" }),
  );
}

export interface Harvest {
  results: Mined[];
  /** Why some candidates have no result. They stay unread. */
  problem: string | null;
}

export async function mineWorded(
  generator: Model,
  cases: readonly Candidate[],
  runs: readonly Trajectory[],
  { tokens, signal }: { tokens: number; signal?: AbortSignal },
): Promise<Harvest> {
  const reply = await generator.chat({
    messages: await readingMessages(cases, runs, tokens),
    maxTokens: REPLY_TOKENS.base + REPLY_TOKENS.perCase * cases.length,
    usable: ({ message }) => findingsIn(message.text, cases).length > 0,
    signal,
  });
  const results = readReply(reply.message.text, cases, runs, generator.name);
  if (results.length === cases.length) return { results, problem: null };
  const problem = reply.stop === "length" ? cutOffMessage(generator) : "The reply was not the JSON that was asked for.";
  return { results, problem };
}
