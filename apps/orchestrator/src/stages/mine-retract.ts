import type { Drop } from "@tasteloop/core";
import { overturnedPairs } from "@tasteloop/miner";
import { loadCandidates, loadRunSummaries, restoreForks, retractForks } from "@tasteloop/store/candidates";
import type { Job } from "../job.ts";

export const OVERTURNED: Drop = {
  reason: "outcome_changed",
  detail: "An outcome was corrected, and the better run is better no more.",
};

/** Drops the forks whose label rested on an outcome that has since been corrected. Gives how many. */
export async function retractOverturned({ db }: Job): Promise<number> {
  const pairs = await loadCandidates(db, { pairsWithForks: true });
  if (pairs.length === 0) return 0;
  const ids = overturnedPairs(await loadRunSummaries(db), pairs).map(({ id }) => id);
  // A correction may itself have been a mistake, as with a wrong direction.
  await restoreForks(db, OVERTURNED.reason, new Set(ids));
  return retractForks(db, ids, OVERTURNED);
}
