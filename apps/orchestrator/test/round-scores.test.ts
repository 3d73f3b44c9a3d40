import { saveForks } from "@tasteloop/store/forks";
import { listRoundFigures } from "@tasteloop/store/round-figures";
import { openRound, updateRound } from "@tasteloop/store/rounds";
import { sql } from "drizzle-orm";
import { expect, it, onTestFinished } from "vitest";
import { startEndpoint } from "../../../test/support/endpoint.ts";
import { testProject } from "../../../test/support/job.ts";
import { sampleFork, taskIn } from "../../../test/support/samples.ts";
import { scoreStudent } from "../src/graph/round-student.ts";

it("keeps the fixed set as the benchmark grows, and puts fresh forks to the earlier student", async () => {
  const endpoint = await startEndpoint(({ model, prompt }) =>
    model === "wise" && prompt.includes("Option B:\nSort them by value.") ? "ANSWER: B" : "ANSWER: A",
  );
  onTestFinished(() => endpoint.close());
  const models = Object.fromEntries(
    ["base", "naive", "wise"].map((model) => [model, { provider: "openai", model, baseUrl: endpoint.url }]),
  );
  const { db, run } = await testProject({ models, roles: { student: "base" } });
  for (const [studentId, added] of [
    ["naive", 4],
    ["wise", 2],
    ["wise", 3],
  ] as const) {
    const round = await openRound(db);
    const forks = Array.from({ length: added }, (_, index) =>
      sampleFork({ id: `${round}-${index}`, task: taskIn("test", round * 10 + index) }),
    );
    await saveForks(db, forks, { round });
    await db.execute(sql`update forks set status = 'accepted'`);
    await run((job) => scoreStudent({ ...job, round }, studentId));
    await updateRound(db, round, { studentId, finishedAt: new Date() });
  }
  const rounds = await listRoundFigures(db);
  expect(rounds.map(({ fixed }) => [fixed.since, fixed.questions, fixed.student.value])).toEqual([
    [1, 4, 0],
    [1, 4, 1],
    [3, 9, 1],
  ]);
  expect(rounds.map(({ fresh }) => [fresh.questions, fresh.student?.value])).toEqual([
    [4, undefined],
    [2, 0],
    [3, 1],
  ]);
  expect(endpoint.stats.requests, "no answer is paid for twice").toBe(2 * (9 + 6 + 9));
});
