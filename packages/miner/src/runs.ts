import type { Candidate, Trajectory } from "@tasteloop/core";

/** A candidate's runs. For a detour they are one and the same. */
export function runsOf(candidate: Candidate, runs: readonly Trajectory[]): { better: Trajectory; worse: Trajectory } {
  const [better, worse = better] = candidate.trajectoryIds.map((id) => runs.find((run) => run.id === id));
  if (!better || !worse) throw new Error(`Candidate ${candidate.id} came without its runs.`);
  return { better, worse };
}
