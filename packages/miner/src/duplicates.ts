import { type Drop, type Fork, otherSide, type Question } from "@tasteloop/core";
import { RECORDED_PROMPT_VERSION } from "./prompts.ts";
import { overlap } from "./words.ts";

const SAME_CONTRAST = 0.6;
/** Two wordings of one recorded moment need much less in common to be the same fork. */
const SAME_CONTRAST_AT_ONE_STEP = 0.3;

/** What a fork asks, without its prefix and continuations. */
interface Gist {
  id: string;
  options: Question["options"];
  worded: boolean;
  /** Where the better and the worse option were taken. */
  moments: string[];
  contrast: Set<string>;
}

/** Remembers the forks of each task, so as to tell when another asks the same. */
export interface Sieve {
  add(fork: Fork): void;
  /** The drop for a fork that repeats a known one. Otherwise null, and the fork is known from then on. */
  sift(fork: Fork): Drop | null;
}

function termsOf(option: string): Set<string> {
  return new Set(option.toLowerCase().match(/[\p{L}\p{N}_]+|[^\s,.]/gu));
}

/** What sets the options apart. Commands that differ in one flag share most words, so shared words say little. */
function contrastOf(one: string, other: string): Set<string> {
  const [first, second] = [termsOf(one), termsOf(other)];
  return new Set([
    ...[...first].filter((term) => !second.has(term)).map((term) => `+${term}`),
    ...[...second].filter((term) => !first.has(term)).map((term) => `-${term}`),
  ]);
}

function gistOf({ id, question: { options }, label, evidence, generator }: Fork): Gist {
  const branches = evidence ? [evidence.branches[label], evidence.branches[otherSide(label)]] : [];
  return {
    id,
    options,
    worded: generator?.promptVersion !== RECORDED_PROMPT_VERSION,
    moments: branches.map(({ trajectoryId, step }) => `${trajectoryId} ${step}`),
    contrast: contrastOf(...options),
  };
}

/** A task's forks under each of their terms, moments and options, so that a new one is compared with few. */
type Index = Map<string, Gist[]>;

function enter(index: Index, gist: Gist): void {
  for (const key of [...gist.contrast, ...gist.moments, ...gist.options]) {
    const holders = index.get(key);
    if (holders) holders.push(gist);
    else index.set(key, [gist]);
  }
}

/** A set that overlaps enough lacks only so many of these terms, so it has one of any larger number: the rarest will do. */
function rarestOf(contrast: ReadonlySet<string>, index: Index): string[] {
  const terms = [...contrast].sort((one, other) => (index.get(one)?.length ?? 0) - (index.get(other)?.length ?? 0));
  return terms.slice(0, Math.ceil((1 - SAME_CONTRAST) * terms.length) + 1);
}

function findRepeated({ options, worded, moments, contrast }: Gist, index: Index): Gist | undefined {
  // Either way round: the same choice with the opposite label must not enter beside the first.
  const contrasts = [contrast, contrastOf(options[1], options[0])];
  const keys = [...moments, ...options, ...contrasts.flatMap((each) => rarestOf(each, index))];
  return [...new Set(keys.flatMap((key) => index.get(key) ?? []))].find((earlier) => {
    const shared = moments.filter((moment, at) => moment === earlier.moments[at]).length;
    if (shared === 2 || options.every((option) => earlier.options.includes(option))) return true;
    const needed = worded && shared > 0 ? SAME_CONTRAST_AT_ONE_STEP : SAME_CONTRAST;
    return contrasts.some((each) => overlap(each, earlier.contrast) >= needed);
  });
}

export function createSieve(): Sieve {
  const byTask = new Map<string, Index>();
  const indexFor = ({ task }: Fork): Index => {
    const index = byTask.get(task.id) ?? new Map();
    byTask.set(task.id, index);
    return index;
  };
  return {
    add: (fork) => enter(indexFor(fork), gistOf(fork)),
    sift(fork: Fork): Drop | null {
      const [gist, index] = [gistOf(fork), indexFor(fork)];
      const earlier = findRepeated(gist, index);
      if (earlier) return { reason: "duplicate", detail: `It asks the same as fork ${earlier.id}.` };
      enter(index, gist);
      return null;
    },
  };
}
