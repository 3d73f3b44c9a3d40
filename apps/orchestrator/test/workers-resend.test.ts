import { expect, test } from "vitest";
import { noPostgres, postgresUrl } from "../../../test/support/databases.ts";
import { scriptedAgent, solve, taskFiles, teamOn } from "./team.ts";

/** One queued attempt, which the queue then marks as failed for this reason. */
async function failedInQueue(reason: string) {
  const { endpoint, settings } = await scriptedAgent(solve);
  const config = JSON.stringify({ ...settings, workers: { roles: ["rollout"] } });
  const team = teamOn(await postgresUrl(), { "tasteloop.yaml": config, ...taskFiles("task") });
  const run = team.command("rollout", "--attempts", "1");
  await run.says("no worker takes the role");
  expect(await team.sql`update bullmq.job set state = 'failed', failed_reason = ${reason} returning id`).toHaveLength(
    1,
  );
  team.worker(["--allow", `url:${endpoint.url}`]);
  return { ...(await run.ended), stored: await team.count("trajectories") };
}

test.skipIf(noPostgres)("a unit whose answer was lost in an outage is sent again", async () => {
  expect(await failedInQueue("Connection terminated unexpectedly")).toMatchObject({ status: 0, stored: 1 });
});

test.skipIf(noPostgres)("a unit that keeps killing its workers stops the run", async () => {
  const { status, stderr } = await failedInQueue("job stalled more than allowable limit");
  expect([status, stderr]).toEqual([1, expect.stringContaining("No worker could finish")]);
});
