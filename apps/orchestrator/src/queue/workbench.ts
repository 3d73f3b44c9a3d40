import { join } from "node:path";
import { loadTask } from "@tasteloop/agent";
import { hashOf, UserError } from "@tasteloop/core";
import manifest from "../../../../package.json" with { type: "json" };
import { Config } from "../config.ts";
import type { Job } from "../job.ts";
import { restrictModels } from "../model-pool.ts";
import { type Project, stateDirOf } from "../project.ts";
import { runnerFor } from "../stages/rollout-runner.ts";
import { unpackFolder } from "./folders.ts";
import { grantsForModel, grantsForTask, requireGrants } from "./grants.ts";
import { runUnit } from "./units.ts";
import type { Order } from "./wire.ts";

/** How many senders' sandbox limits and built images are remembered. */
const SENDERS_KEPT = 8;

export type Perform = (order: Order, caller: Pick<Job, "signal" | "report">) => Promise<unknown>;

/** Turns orders into jobs on this host, within what its operator allows. */
export function workbench({ dir, store }: Project, allowed: readonly string[], concurrency: number): Perform {
  const { db } = store;
  const stateDir = stateDirOf(dir);
  restrictModels(store, (settings) => requireGrants(allowed, grantsForModel(settings)));
  const unpack = (digest: string): Promise<string> =>
    unpackFolder(db, digest, (name) => join(stateDir, "folders", digest, name));
  const scopes = new Map<string, Job["defer"]>();

  /** Jobs with one `defer` share a runner. */
  function scopeOf({ sender, round, settings, upload }: Order): Job["defer"] {
    const key = hashOf(sender, round, settings, upload);
    const defer =
      scopes.get(key) ??
      ((): never => {
        throw new Error("A unit of work must clean up before it ends.");
      });
    scopes.delete(key);
    scopes.set(key, defer);
    for (const stale of [...scopes.keys()].slice(0, -SENDERS_KEPT)) scopes.delete(stale);
    return defer;
  }

  return async (order, caller) => {
    if (order.version !== manifest.version) {
      throw new UserError(
        `It runs Tasteloop ${manifest.version}, and was sent work by ${order.version}. Use one version.`,
      );
    }
    const config = Config.parse(order.settings);
    const { rollout } = config;
    rollout.concurrency = concurrency;
    // The folder comes from the database. A path in the settings is never read here.
    if (rollout.external) rollout.external.upload = order.upload && (await unpack(order.upload));
    const job: Job = {
      dir: stateDir,
      stateDir,
      config,
      store,
      db,
      round: order.round,
      defer: scopeOf(order),
      ...caller,
    };
    const task = order.task ? await loadTask(await unpack(order.task)) : null;
    if (task) {
      requireGrants(allowed, grantsForTask(task, rollout));
      const runner = await runnerFor(job).catch((error: unknown) => {
        scopes.clear();
        throw error;
      });
      runner.agent = { ...runner.agent, settings: order.agent ?? runner.agent.settings };
    }
    return runUnit(job, order.kind, task, order.input);
  };
}
