import { join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, it } from "vitest";
import { scratchDir } from "../../../test/support/scratch.ts";
import { readOutcomes } from "../src/index.ts";
import { atifLog, chatRow, jsonl, readFiles, rewarded, trial } from "./support/logs.ts";

const SEEDED = { seed: 9, numRuns: 60 };
const awkward = fc.string({ unit: fc.constantFrom(...'"\\{}[],;|\t\n\r\0\u2028 aé😀') });
const bom = fc.constantFrom("", "\uFEFF");
const lineEnd = fc.constantFrom("\n", "\r\n", "\r");

const outcomesIn = (content: string | Buffer, name = "a.csv") =>
  readOutcomes(join(scratchDir({ [name]: content }), name));
const runsIn = async (files: Record<string, string | Uint8Array>) => {
  const { runs, skipped } = await readFiles(files);
  return { runs: runs.map(({ path, ...run }) => run), skipped };
};

it("reads the same runs in any layout, with any line end, packed or not", async () => {
  const layout = fc.constantFrom(
    jsonl,
    (rows) => JSON.stringify(rows),
    (rows) => JSON.stringify(rows, null, "\t"),
    (rows) => rows.map((row) => JSON.stringify(row, null, 2)).join("\n"),
  );
  const outputs = fc.array(awkward, { minLength: 1, maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(outputs, layout, bom, lineEnd, fc.boolean(), async (given, write, mark, end, packed) => {
      const text = mark + write(given.map((output, index) => chatRow(`t${index}`, output))).replaceAll("\n", end);
      const { runs, skipped } = await runsIn({ "a.json": packed ? gzipSync(text) : text });
      expect([runs.map(({ steps }) => steps[0].actions[0].output), skipped]).toEqual([given, []]);
    }),
    SEEDED,
  );
});

it("accounts for every line of a damaged log: it is a run, or it is named", async () => {
  const damage = fc.oneof(
    fc.nat(200).map((at) => (line: string) => line.slice(0, at + 1)),
    fc.tuple(fc.nat(200), fc.constantFrom(...'"\\{}[],x')).map(
      ([at, odd]) =>
        (line: string) =>
          line.slice(0, at + 1) + odd + line.slice(at + 2),
    ),
  );
  await fc.assert(
    fc.asyncProperty(damage, fc.nat(2), async (spoil, place) => {
      const lines = ["a", "b", "c"].map((name) => JSON.stringify(chatRow(name)));
      const { runs, skipped } = await runsIn({ "a.jsonl": lines.with(place, spoil(lines[place])).join("\n") });
      expect(runs.length + skipped.length).toBe(3);
      for (const { reason } of skipped) expect(reason).toMatch(`line ${place + 1}`);
    }),
    SEEDED,
  );
});

it("reads the same outcomes from a table however a spreadsheet saved it", async () => {
  const row = fc.record({
    task: awkward.map((text) => `t${text.replaceAll("\r", "")}t`),
    score: fc.double({ min: -999, max: 999, noNaN: true }).map((value) => Number(value.toFixed(2)) + 0),
  });
  const form = fc.record({
    bom,
    end: lineEnd,
    delimiter: fc.constantFrom(",", ";", "\t"),
    title: fc.boolean(),
    comma: fc.boolean(),
  });
  await fc.assert(
    fc.asyncProperty(
      fc.array(row, { minLength: 1, maxLength: 5 }),
      form,
      async (given, { bom, end, delimiter, title, comma }) => {
        const cells = given.map(({ task, score }) => [task, String(score).replace(".", comma ? "," : ".")]);
        const lines = [...(title ? [["Results"], []] : []), ["Task ID", " Score"], ...cells, ["", ""]];
        const quoted = lines.map((line) => line.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(delimiter));
        const { rows, skipped } = await outcomesIn(bom + quoted.join("\n").replaceAll("\n", end));
        expect(skipped).toEqual([]);
        expect(rows.map(({ selector, outcome }) => ({ task: selector.task, score: outcome.value }))).toEqual(given);
      },
    ),
    SEEDED,
  );
});

it.each(["1234.5", "1,234.5", "1.234,5", "1\u00A0234,5", "1234,5", "1.2345E3"])(
  "reads %s as one number",
  async (score) => {
    const { rows } = await outcomesIn(`task;score\n17.0;${score}\n`);
    expect(rows).toMatchObject([{ selector: { task: "17" }, outcome: { value: 1234.5 } }]);
  },
);

it.each([
  ["task;score\na;1,234\n", /line 2: .*decimal or thousands/],
  ["task;score\na;0x10\n", /not a plain number/],
  ["task,score,Score\na,1,2\n", /line 2: two columns named score disagree/],
  ['task,passed\na,true\n"b,true\nc,false\n', /quote is never closed/],
  [Buffer.from("task,passed\ncafé,true\n", "latin1"), /not UTF-8/],
  [Buffer.from("\uFEFFtask,passed\na,true\n", "utf16le"), /not UTF-8/],
])("takes no outcome from an unclear table, and says why (%#)", async (table, reason) => {
  expect(await outcomesIn(table)).toMatchObject({ rows: [], skipped: [{ reason: expect.stringMatching(reason) }] });
});

it.each([
  [{ resolved: "True" }, { status: "passed" }],
  [{ passed: 1 }, { status: "passed" }],
  [{ success: "0" }, { status: "failed" }],
  [{ reward: "0.5" }, { status: "scored", value: 0.5 }],
  [{ reward: "n/a" }, { status: "unscored", reason: "reward is not a finite number." }],
  [{ target: "true" }, { status: "unscored" }],
])("reads the outcome %j of a row that went through a table", async (given, outcome) => {
  expect((await runsIn({ "a.jsonl": jsonl([chatRow("a", "done", given)]) })).runs).toMatchObject([{ outcome }]);
});

it("knows a trial again after a trip through macOS and Windows", async () => {
  const clean = trial("t", { task_name: "café", ...rewarded(1) });
  const resaved = Object.entries(
    trial("t", { task_name: "café".normalize("NFD"), ...rewarded("1") }, atifLog("t")),
  ).map(([path, text]) => [path, `\uFEFF${JSON.stringify(JSON.parse(text), null, 2).replaceAll("\n", "\r\n")}`]);
  const strays = { ".DS_Store": "\0\0\0\x01Bud1", "t/agent/._trajectory.json": "\0", "__MACOSX/t/result.json": "\0" };
  expect(await runsIn({ ...Object.fromEntries(resaved), ...strays })).toEqual(await runsIn(clean));
});

it.each([
  [Buffer.from(jsonl([chatRow("a", "café")]), "latin1"), "line 1: not UTF-8 text: save it as UTF-8"],
  [jsonl([chatRow("a")]).replace('"role":"tool",', ""), "line 1: messages.2.role: is missing"],
])("stores no run with garbled or lost text (%#)", async (content, reason) => {
  expect(await runsIn({ "a.jsonl": content })).toEqual({ runs: [], skipped: [{ path: "a.jsonl", reason }] });
});

it("masks a key in whichever part of a run it stands", async () => {
  const key = fc.stringMatching(/^[A-Za-z0-9]{36}$/).map((body) => `ghp_${body}`);
  const row = JSON.stringify(chatRow("a", "done", { model: "m", exit_status: "ended", attempt: "first" }));
  const part = fc.constantFrom("Solve a.", "make", "done", "ended", "first");
  await fc.assert(
    fc.asyncProperty(key, part, async (secret, words) => {
      const { runs } = await runsIn({ "a.jsonl": row.replace(words, `${words} ${secret}`) });
      expect(JSON.stringify(runs)).toContain(`${words} [REDACTED]`);
      expect(JSON.stringify(runs)).not.toContain(secret);
    }),
    { ...SEEDED, numRuns: 30 },
  );
});
