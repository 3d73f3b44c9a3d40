import { createTask } from "@tasteloop/core";
import { saveTasks } from "@tasteloop/store/tasks";
import fc from "fast-check";
import { expect, it } from "vitest";
import { testProject } from "../../../test/support/job.ts";

const resaved = fc.constantFrom(
  (text: string) => text,
  (text: string) => `${text.replaceAll("\n", "\r\n")}\r\n`,
  (text: string) => ` ${text.normalize("NFD").replaceAll(" ", "\u00A0")}`,
);
const sighting = fc.record({ name: fc.nat(5), text: fc.nat(5), resaved });

it("never moves a task's split, and gives one instruction one split under any name and in any saved form", async () => {
  const { db } = await testProject();
  let trial = 0;
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.tuple(fc.array(sighting, { maxLength: 6 }), fc.boolean()), { maxLength: 4 }),
      async (imports) => {
        const splitOfText = new Map<number, string>();
        trial++;
        for (const [sightings, published] of [...imports, ...imports]) {
          const tasks = sightings.map(({ name, text, resaved }) =>
            createTask({
              name: `${trial}-${name}`,
              domain: "engineering",
              instruction: resaved(`Café ${trial}\nno. ${text}`),
            }),
          );
          const splits = await saveTasks(db, tasks, published ? "test" : undefined);
          for (const [index, { text }] of sightings.entries()) {
            if (!splitOfText.has(text)) splitOfText.set(text, splits.get(tasks[index].id));
            expect(splits.get(tasks[index].id)).toBe(splitOfText.get(text));
          }
        }
      },
    ),
    { seed: 9, numRuns: 30 },
  );
});
