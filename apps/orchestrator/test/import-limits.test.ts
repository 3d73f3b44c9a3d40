import { truncateSync } from "node:fs";
import { basename, join } from "node:path";
import { gzipSync } from "node:zlib";
import { ByteWriter, ParquetWriter } from "hyparquet-writer";
import { expect, it } from "vitest";
import { chatRow, claudeLine, jsonl } from "../../../packages/formats/test/support/logs.ts";
import { runCli } from "../../../test/support/cli.ts";
import { scratchDir } from "../../../test/support/scratch.ts";

/** Gzip members may follow one another, so a huge file is made without ever being whole. */
function packed(start: string, filler: string, mebibytes: number) {
  return Buffer.concat([gzipSync(start), ...Array(mebibytes).fill(gzipSync(Buffer.alloc(2 ** 20, filler)))]);
}

function parquetOfBillionRows() {
  const schema = [
    { name: "root", num_children: 1 },
    { name: "n", type: "INT32", repetition_type: "REQUIRED" },
  ];
  const parquet = new ParquetWriter({ writer: new ByteWriter(), schema });
  parquet.write({ columnData: [{ name: "n", data: [0] }] });
  parquet.row_groups[0].num_rows = parquet.row_groups[0].columns[0].meta_data.num_values = 10n ** 9n;
  parquet.finish();
  return new Uint8Array(parquet.writer.getBuffer());
}

it("refuses each file past a limit with a heap far smaller than the file, and imports the rest", async () => {
  const dir = scratchDir({
    "pool/deep.json": "[".repeat(5_000_000),
    "pool/endless.jsonl.gz": packed('{"messages": "', "a", 8000),
    "pool/good.jsonl": jsonl([chatRow("a")]),
    "pool/huge.json": '{\n  "messages": "',
    "pool/rows.parquet": parquetOfBillionRows(),
    "pool/session.jsonl": jsonl([claudeLine("1", null, "Go.")]),
    "pool/values.json.gz": packed('{\n  "messages": [', "{},", 40),
    "table.csv": 'task,passed\n"a',
  });
  for (const sparse of ["pool/huge.json", "pool/session.jsonl", "table.csv"]) truncateSync(join(dir, sparse), 2 ** 35);
  const args = ["import", "pool", "--outcomes", "table.csv", "--json"];
  const { stdout, stderr } = await runCli(dir, args, { NODE_OPTIONS: "--max-old-space-size=150" });
  expect(stdout, stderr).not.toBe("");
  const { trajectories, skipped } = JSON.parse(stdout);
  expect(trajectories).toBe(1);
  expect(skipped.map(({ path, reason }) => `${basename(path)}: ${reason}`)).toEqual(
    [
      /^deep.json: .*limit of 200 levels/,
      /^endless.jsonl.gz: .*limit of 256 MiB/,
      /^huge.json: .*limit of 256 MiB/,
      /^rows.parquet: .*limit of .*20 million values/,
      /^session.jsonl: .*limit of 1024 MiB/,
      /^values.json.gz: .*limit of 20 million values/,
      /^table.csv: .*limit of 16 MiB/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
}, 120_000);
