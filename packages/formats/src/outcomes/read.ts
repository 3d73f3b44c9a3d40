import { UserError } from "@tasteloop/core";
import { readText } from "../files/json.ts";
import type { FileRecord } from "../files/json-records.ts";
import { headOf, recordsOf } from "../files/records.ts";
import { walk } from "../files/walk.ts";
import { Problems, type Skipped } from "../problems.ts";
import { areOutcomeColumns, columnName, type OutcomeRow, outcomeRows } from "./rows.ts";

/** An outcome and where it was read. */
export interface GivenOutcome extends OutcomeRow {
  path: string;
  place: string;
}

const TITLE_LINES = 20;
const LINE_END = /\r\n?|\n/;

export function isTable(path: string): boolean {
  return /\.[ct]sv$/i.test(path);
}

/** The header may have a title above it, and it shows which delimiter the file uses. */
function findHeader(text: string): { index: number; delimiter: string } {
  for (const [index, line] of text.split(LINE_END, TITLE_LINES).entries()) {
    const names = (delimiter: string): string[] => line.replaceAll('"', "").split(delimiter).map(columnName);
    const delimiter = [",", ";", "\t", "|"].find((one) => areOutcomeColumns(names(one)));
    if (delimiter) return { index, delimiter };
  }
  if (text.slice(0, 8).includes("\0")) throw new UserError("not UTF-8 text: save it as CSV UTF-8");
  throw new UserError(
    "no header with a column that names the run (task, attempt, path or id), and passed, reward or score",
  );
}

async function* tableRecords(path: string): AsyncGenerator<FileRecord> {
  const { parse } = await import("csv-parse/sync");
  const { index, delimiter } = findHeader(String(headOf(path)));
  const body = readText(path).split(LINE_END).slice(index).join("\n");
  const options = { delimiter, info: true, ltrim: true, relax_quotes: true, relax_column_count: true };
  const [header, ...rows] = parse(body, options) as unknown as { record: string[]; info: { lines: number } }[];
  const names = header?.record ?? [];
  for (const { record, info } of rows) {
    const place = `line ${index + info.lines}`;
    if (record.slice(names.length).some((extra) => extra.trim())) {
      yield { place, problem: "more cells than the header has: put quotes around a value that holds the delimiter" };
    } else yield { place, value: Object.fromEntries(names.map((name, column) => [name, record[column]])) };
  }
}

/** Reads a CSV, JSONL or SWE-bench report, or a folder of SWE-bench's reports. */
export async function readOutcomes(root: string): Promise<{ rows: GivenOutcome[]; skipped: Skipped[] }> {
  const rows: GivenOutcome[] = [];
  const problems = new Problems(root);
  for (const entry of walk(root)) {
    const { path } = entry;
    if (entry.kind === "skipped") problems.add(undefined, entry.reason, path);
    if (entry.kind !== "file" || (path !== root && !path.endsWith("report.json"))) continue;
    try {
      for await (const record of isTable(path) ? tableRecords(path) : recordsOf(path, entry.size)) {
        const { place } = record;
        try {
          if ("problem" in record) throw new UserError(record.problem);
          for (const row of outcomeRows(record.value, path)) rows.push({ ...row, path, place });
        } catch (error) {
          problems.add(place, error, path);
        }
      }
    } catch (error) {
      problems.add(undefined, error, path);
    }
  }
  if (rows.length === 0 && problems.list().length === 0) problems.add(undefined, "holds no outcomes");
  return { rows, skipped: problems.list() };
}
