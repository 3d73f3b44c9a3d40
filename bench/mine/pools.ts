import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { assetPath, hashOf, type Trajectory } from "@tasteloop/core";
import { readPath } from "@tasteloop/formats";

/** Public runs of SWE-bench, MLGym and tau-bench, kept beside the checkout because of their licences. */
export const DATA = assetPath("../shared/data");
const POOLS = ["swe-bench-verified", "mlgym", "tau-bench"];

export interface PoolRun extends Trajectory {
  /** Its file within the pool, or for tau-bench its task and trial. */
  file: string;
}

export async function loadPools(): Promise<PoolRun[]> {
  if (!existsSync(DATA)) throw new Error(`This benchmark needs the public runs in ${DATA}.`);
  const dir = mkdtempSync(join(tmpdir(), "tasteloop-pools-"));
  const runs: PoolRun[] = [];
  try {
    for (const pool of POOLS) {
      execFileSync("tar", ["-xJf", join(DATA, `${pool}.tar.xz`), "-C", dir]);
      for await (const found of readPath(join(dir, pool))) {
        if (found.kind !== "run") continue;
        const { run } = found;
        const trial = `${run.task.name.replace("airline-", "")} trial ${run.attempt}`;
        const file = pool === "tau-bench" ? trial : relative(join(dir, pool), run.path ?? "");
        // As on import, rewordings of a task are one task. Ids come from names, so that replies outlast a reader's changes.
        const task = runs.find((other) => other.task.name === run.task.name)?.task ?? run.task;
        runs.push({ ...run, id: hashOf(file), task, file });
      }
    }
    return runs;
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}
