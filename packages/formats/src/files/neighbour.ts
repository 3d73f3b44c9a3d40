import { readFileSync, statSync } from "node:fs";
import { UserError } from "@tasteloop/core";
import { withoutBom } from "./chunks.ts";
import { RecordCutter } from "./json-records.ts";
import { MAX_RECORD_BYTES, TOO_LARGE } from "./limits.ts";

function sizeOf(path: string): number {
  try {
    return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  } catch {
    // The path is made from a log's own words, so it may be too long or lead through a file.
    return 0;
  }
}

/** The JSON in a file beside a log, or the text of a `.txt` file. Undefined when it is absent or empty. */
export function readNeighbour(path: string): unknown {
  const size = sizeOf(path);
  if (size === 0) return undefined;
  if (size > MAX_RECORD_BYTES) throw new UserError(TOO_LARGE);
  const bytes = withoutBom(readFileSync(path));
  if (path.endsWith(".txt")) return String(bytes).trim() || undefined;
  const cutter = new RecordCutter("values");
  const [record, extra] = cutter.push(bytes);
  const [first] = record ? [record] : cutter.end();
  if (first && "problem" in first) throw new UserError(first.problem);
  if (extra) throw new UserError("not valid JSON (more follows its first value)");
  return first?.value;
}
