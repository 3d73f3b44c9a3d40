import { loadTrajectories, saveTrajectories } from "@tasteloop/store/trajectories";
import { expect, it } from "vitest";
import { testProject } from "../../../test/support/job.ts";
import { sampleTrajectory } from "../../../test/support/samples.ts";

it("gives back every field of a long run and of its branch", async () => {
  const { db } = await testProject();
  const steps = Array.from({ length: 4321 }, (_, index) => ({ text: `${index}`, actions: [] }));
  const odd = 'NUL \0, \\u0000, "quotes" and 😀';
  const parent = {
    ...sampleTrajectory({ steps, model: odd, query: odd, round: 0 }),
    attempt: "1",
    outcomeByUser: true,
  };
  const own = { id: "branch", steps: [...steps.slice(0, 150), steps[0]], stop: "finished", advisedBy: "student" };
  const branch = { ...sampleTrajectory(own), parentId: parent.id, branchStep: 150 };
  expect(await saveTrajectories(db, [parent, branch, parent])).toBe(2);
  expect(await loadTrajectories(db, [parent.id])).toEqual([parent]);
  expect(await loadTrajectories(db, [branch.id])).toEqual([branch]);
});
