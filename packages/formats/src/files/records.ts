import { closeSync, createReadStream, openSync, readSync } from "node:fs";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { UserError } from "@tasteloop/core";
import { type FileRecord, layoutOf, RecordCutter } from "./json-records.ts";

const CHUNK_BYTES = 2 ** 20;
const HEAD_BYTES = 2 ** 16;
const BOM = Buffer.from("\uFEFF");

function* fileChunks(path: string, size: number): Generator<Buffer> {
  const file = openSync(path, "r");
  try {
    for (let left = size; left > 0; ) {
      const chunk = Buffer.allocUnsafe(Math.min(left, CHUNK_BYTES));
      const length = readSync(file, chunk);
      left = length === 0 ? 0 : left - length;
      yield chunk.subarray(0, length);
    }
  } finally {
    closeSync(file);
  }
}

/** The start of a file, to see what it is. */
export function headOf(path: string, bytes: number = HEAD_BYTES): Buffer {
  const [head = Buffer.alloc(0)] = fileChunks(path, bytes);
  return head;
}

/** Reads JSON in any layout. Only JSONL can be taken up again after a fault, as only there is the next record's start known. */
export async function* jsonRecords(chunks: Iterable<Buffer> | AsyncIterable<Buffer>): AsyncGenerator<FileRecord> {
  let cutter: RecordCutter | undefined;
  let resumable = false;
  for await (let chunk of chunks) {
    if (!cutter) {
      if (chunk.subarray(0, BOM.length).equals(BOM)) chunk = chunk.subarray(BOM.length);
      const head = chunk.toString("latin1", 0, HEAD_BYTES);
      if (head.slice(0, 8).includes("\0")) throw new UserError("not UTF-8 text: save it as UTF-8, or unpack it");
      const layout = layoutOf(head);
      resumable = layout === "lines";
      cutter = new RecordCutter(layout);
    }
    for (const record of cutter.push(chunk)) {
      yield record;
      if (!resumable && "problem" in record) return;
    }
  }
  yield* cutter?.end() ?? [];
}

/** The records of a file, whose container is known by its first bytes. */
export async function* recordsOf(path: string, size: number): AsyncGenerator<FileRecord> {
  const magic = headOf(path, 4).toString("latin1");
  if (magic === "PK\x03\x04") yield* (await import("./eval-archive.ts")).evalRecords(path);
  else if (magic === "PAR1") yield* (await import("./parquet.ts")).parquetRecords(path);
  else if (magic.startsWith("\x1f\x8b")) {
    yield* jsonRecords(pipeline(createReadStream(path), createGunzip({ chunkSize: CHUNK_BYTES }), () => {}));
  } else yield* jsonRecords(fileChunks(path, size));
}
