import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { scratchDir } from "../../../test/support/scratch.ts";
import { readForecasts } from "../src/forecaster.ts";
import { digestHtml, libraryOf, readArchive } from "../src/index.ts";

const part = (rows: object[]) => `window.YTD.x.part0 = ${JSON.stringify(rows)}`;
const created_at = "Sat Feb 18 12:33:11 +0000 2023";

it.each(["export", "export.zip"])("reads %s without its messages or e-mail addresses", async (name) => {
  const urls = [{ url: "https://t.co/a", expanded_url: "https://example.org/a" }];
  const dir = scratchDir({
    "export/data/account.js": part([{ account: { username: "Me", email: "me@example.org" } }]),
    "export/data/direct-messages.js": "not even JSON",
    "export/data/tweets.js": part([
      {
        tweet: {
          id_str: "1626922779105759235",
          created_at,
          full_text: "R&amp;D https://t.co/a me@example.org",
          entities: { urls },
        },
      },
    ]),
    "export/data/tweets-part1.js": part([
      {
        tweet: {
          id_str: "2",
          created_at,
          full_text: "@you A long post that is cut off…",
          in_reply_to_screen_name: "You",
        },
      },
    ]),
    "export/data/note-tweet.js": part([
      { noteTweet: { createdAt: "2023-02-18T12:33:10.000Z", core: { text: "A long post that is cut off no more" } } },
    ]),
  });
  execFileSync("python3", ["-m", "zipfile", "-c", "export.zip", "export"], { cwd: dir });
  const { people, problems } = await readArchive(join(dir, name), async function* () {});
  expect(problems).toEqual([]);
  expect(people.map(({ handle }) => handle)).toEqual(["me"]);
  expect(people[0].posts.map(({ id, text, replyTo }) => [id, text, replyTo]).sort()).toEqual([
    ["1626922779105759235", "R&D https://example.org/a [e-mail]", undefined],
    ["2", "A long post that is cut off no more", "you"],
  ]);
});

it("refuses an export's part by the size that it would unpack to", async () => {
  const dir = scratchDir({ "tweets.js": part(Array(50).fill({})) });
  execFileSync("python3", ["-m", "zipfile", "-c", "export.zip", "tweets.js"], { cwd: dir });
  const zip = readFileSync(join(dir, "export.zip"));
  const unpackedSizeAt = zip.lastIndexOf("PK\x01\x02") + 24;
  zip.writeUInt32LE(2 ** 31, unpackedSizeAt);
  writeFileSync(join(dir, "export.zip"), zip);
  const { problems } = await readArchive(join(dir, "export.zip"), async function* () {});
  expect(problems).toEqual(["tweets.js is larger than the limit of 256 MiB"]);
});

it.each([
  ["Dune", "dunes of Dunedin", 0],
  ["Dune", "dunes, and DUNE's sequel", 1],
  ["Zo", "Zoë", 0],
  ["C++", "I like c++.", 1],
  ["三体", "我喜欢三体这本书", 1],
])("finds %s in %s %i times", (name, text, count) => {
  expect(libraryOf({ posts: [{ at: "2024-01-01", text }] }, "2024-02-01").search([name])).toHaveLength(count);
});

it("refuses forecasts that are missing, unknown or do not add up", () => {
  const line = (id: string, neutral: number) => JSON.stringify({ id, endorsing: 0.1, disendorsing: 0.1, neutral });
  expect(readForecasts([line("t1", 0.8), line("t2", 0.5), line("t9", 0.8)].join("\n"), 2).problems).toEqual([
    "line 2: the three must add up to 1",
    "line 3: its id is unknown or repeated",
    "no valid line for t2",
  ]);
});

it("keeps posts as text in a digest", () => {
  const text = "<script>";
  const suggestions = [{ name: text, probability: 1, reason: text, endorsedBy: [{ author: "a", text }] }];
  expect(digestHtml({ title: text, note: text, suggestions })).not.toContain(text);
});
