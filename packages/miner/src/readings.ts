import { groupBy, sum } from "@tasteloop/core";
import type { Planned } from "./plan.ts";
import { GENERATOR_SYSTEM } from "./prompts.ts";

/** Bounds the length of one reply, and what is lost when it fails. */
const MOST_CASES = 24;
/** Logs and code run at 3 to 4 characters a token. A reading that turns out too long is shortened, not refused. */
const CHARACTERS_A_TOKEN = 3.5;

/** Candidates of one task that go to the generator together, so that each of their runs is read once. */
export type Reading = Planned[];

function charactersOf(reading: Reading): number {
  const runs = [...new Map(reading.flatMap((candidate) => candidate.runs.map((run) => [run.id, run]))).values()];
  return GENERATOR_SYSTEM.length + (runs[0]?.characters.task ?? 0) + sum(runs.map(({ characters }) => characters.run));
}

/** Candidates that share runs, directly or through others. A cluster is cut only where it would not fit. */
function clustersOf(candidates: readonly Planned[], fits: (reading: Reading) => boolean): Reading[] {
  const clusters = new Set<Reading>();
  const homes = new Map<string, Reading>();
  // Pairs first: they fix which runs lie together, and a run's detour then comes free.
  for (const candidate of candidates.toSorted((a, b) => b.trajectoryIds.length - a.trajectoryIds.length)) {
    const near = [...new Set(candidate.trajectoryIds.map((id) => homes.get(id)))].filter((home) => home !== undefined);
    const joined = [near, ...near.map((home) => [home])].find((some) => fits([...some.flat(), candidate])) ?? [];
    const cluster = [...joined.flat(), candidate];
    for (const home of joined) clusters.delete(home);
    clusters.add(cluster);
    for (const id of cluster.flatMap(({ trajectoryIds }) => trajectoryIds)) homes.set(id, cluster);
  }
  return [...clusters];
}

/** Packs candidates into readings of at most `tokens`. The reading with the likeliest candidate comes first. */
export function packReadings(candidates: readonly Planned[], tokens: number): Reading[] {
  const fits = (reading: Reading): boolean =>
    reading.length <= MOST_CASES && charactersOf(reading) <= tokens * CHARACTERS_A_TOKEN;
  const promiseOf = (reading: Reading): number => Math.max(...reading.map(({ promise }) => promise));
  return [...groupBy(candidates, ({ taskId }) => taskId).values()]
    .flatMap((ofTask) => {
      const readings: Reading[] = [];
      for (const cluster of clustersOf(ofTask, fits)) {
        const room = readings.slice(-MOST_CASES).find((reading) => fits([...reading, ...cluster]));
        if (room) room.push(...cluster);
        else readings.push(cluster);
      }
      return readings;
    })
    .sort((one, other) => promiseOf(other) - promiseOf(one));
}
