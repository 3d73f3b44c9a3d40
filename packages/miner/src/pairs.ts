import { type Outcome, scoreOf, type Trajectory } from "@tasteloop/core";
import { groupsOf } from "./groups.ts";
import { behaviourOf, noiseOf, withinNoise } from "./noise.ts";
import { tamperingIn } from "./tampering.ts";

/** Only this many of a group's best and worst runs are paired, so that work stays linear in the runs. */
const ENDS = 16;

export interface Pair {
  better: Trajectory;
  worse: Trajectory;
  sameSetup: boolean;
  /** The gap as a share of the task's whole range of outcomes. */
  gap: number;
}

export interface Pairing {
  pairs: Pair[];
  /** Runs kept from the better side for changing their grader. */
  tampered: number;
  withinNoise: number;
}

/** Runs can be compared when they are on one `scale`; a higher `merit` is better. */
export function standingOf(outcome: Outcome): { scale: string; metric: string; merit: number } | null {
  const score = scoreOf(outcome);
  if (!score?.direction) return null;
  const { metric, direction, value } = score;
  return { scale: `${direction} ${metric}`, metric, merit: direction === "higher" ? value : -value };
}

interface Entrant {
  run: Trajectory;
  merit: number;
  setup: string;
  behaviour: string;
  honest: boolean;
}

/** Every better-and-worse match among the ends of a ranked group. Runs that acted and ended alike stand in once. */
function matches(ranked: readonly Entrant[]): [Entrant, Entrant][] {
  const distinct = groupsOf(ranked, ({ behaviour, merit }) => `${behaviour} ${merit}`).flatMap((same) => same[0] ?? []);
  const best = distinct.filter(({ honest }) => honest).slice(0, ENDS);
  return best.flatMap((better) =>
    distinct
      .slice(-ENDS)
      .filter((worse) => worse.merit < better.merit && worse.behaviour !== better.behaviour)
      .map((worse): [Entrant, Entrant] => [better, worse]),
  );
}

/** The pairs of one task that are still to read, best first. `taken` are the ids of those that have been read. */
export function pairRuns(runs: readonly Trajectory[], taken: readonly (readonly string[])[], most: number): Pairing {
  const entrants = runs.flatMap((run) => {
    const standing = standingOf(run.outcome);
    if (!standing || run.steps.length === 0) return [];
    const setup = JSON.stringify([run.model, run.settings, run.advisedBy]);
    return [{ run, ...standing, setup, behaviour: behaviourOf(run), honest: tamperingIn(run) === null }];
  });
  entrants.sort((one, other) => other.merit - one.merit || one.run.id.localeCompare(other.run.id));

  const behaviours = new Map(entrants.map(({ run, behaviour }) => [run.id, behaviour]));
  const seen = new Set(taken.map((ids) => ids.map((id) => behaviours.get(id)).join()));
  const open: Pair[] = [];
  let noisy = 0;
  for (const scale of groupsOf(entrants, (entrant) => entrant.scale)) {
    const noise = noiseOf(
      scale.map(({ run }) => run),
      scale[0]?.metric ?? "",
    );
    const range = (scale[0]?.merit ?? 0) - (scale.at(-1)?.merit ?? 0);
    for (const [better, worse] of [...groupsOf(scale, ({ setup }) => setup), scale].flatMap(matches)) {
      const key = [better.behaviour, worse.behaviour].join();
      if (seen.has(key)) continue;
      seen.add(key);
      const gap = (better.merit - worse.merit) / range;
      if (withinNoise(better.merit, worse.merit, noise)) noisy++;
      else open.push({ better: better.run, worse: worse.run, sameSetup: better.setup === worse.setup, gap });
    }
  }
  return {
    pairs: choose(open, taken, most),
    tampered: entrants.filter(({ honest }) => !honest).length,
    withinNoise: noisy,
  };
}

/** Same set-up first; then runs that have been used least, since a second pair with one run often repeats its fork. */
function choose(open: readonly Pair[], taken: readonly (readonly string[])[], most: number): Pair[] {
  const used = taken.flat();
  const uses = (pair: Pair): number => used.filter((id) => id === pair.better.id || id === pair.worse.id).length;
  const left = [...open];
  const chosen: Pair[] = [];
  while (chosen.length + taken.length < most) {
    left.sort((a, b) => Number(b.sameSetup) - Number(a.sameSetup) || uses(a) - uses(b) || b.gap - a.gap);
    const pair = left.shift();
    if (!pair) break;
    chosen.push(pair);
    used.push(pair.better.id, pair.worse.id);
  }
  return chosen;
}
