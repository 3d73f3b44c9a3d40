import { join } from "node:path";
import { expect, it } from "vitest";
import { scratchDir } from "../../../test/support/scratch.ts";
import { readOutcomes } from "../src/index.ts";

it.each([
  ["task,status,reward\na,success,0\nb,failed,\n", ["failed"]],
  ["task,status,score\na,success,0.4\n", ["scored"]],
  ["task,passed,status\na,,success\nb,false,success\n", ["failed"]],
  ["task,status\na,passed\nb,failed\n", ["passed", "failed"]],
])("does not take a job's status for the outcome beside it in %j", async (text, statuses) => {
  const { rows, skipped } = await readOutcomes(join(scratchDir({ "results.csv": text }), "results.csv"));
  expect(rows.map(({ outcome }) => outcome.status)).toEqual(statuses);
  expect(skipped).toEqual([]);
});
