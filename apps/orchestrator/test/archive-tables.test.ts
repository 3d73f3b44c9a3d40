import { join } from "node:path";
import { readArchive } from "@tasteloop/forecast";
import { recordsOf } from "@tasteloop/formats";
import { expect, it } from "vitest";
import { scratchDir } from "../../../test/support/scratch.ts";

const read = (table: string | Buffer) => readArchive(join(scratchDir({ "rows.csv": table }), "rows.csv"), recordsOf);

it("reads CSV rows, and names the one with an ambiguous date", async () => {
  const { people, problems } = await read(
    "username;created_at;full_text\r\na;2024-01-31 23:00:00-02;hi\r\na;01/02/2024;ho\r\n",
  );
  expect(people[0].posts).toMatchObject([{ at: "2024-02-01T01:00:00.000Z", text: "hi" }]);
  expect(problems).toEqual([expect.stringContaining("line 3: created_at")]);
});

it("takes a CSV file's delimiter from its header, not from its title or posts", async () => {
  const { people } = await read('"My posts\nUsername,Created At,Full Text\na,2024-01-31,"so; so; so,\r\ngood"\n');
  expect(people[0].posts).toMatchObject([{ text: "so; so; so,\ngood" }]);
});

it("stores no garbled post from a table in another encoding", async () => {
  const table = Buffer.from("username,created_at,full_text\na,2024-01-31,café\n", "latin1");
  expect(await read(table)).toEqual({ people: [], problems: ["not UTF-8 text: save it as UTF-8"] });
});
