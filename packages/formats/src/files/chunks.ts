import { closeSync, openSync, readSync } from "node:fs";
import { UserError } from "@tasteloop/core";

export const CHUNK_BYTES = 2 ** 20;
export const HEAD_BYTES = 2 ** 16;

const BOM = Buffer.from("\uFEFF");

/** The first `size` bytes of a file. They are read without waiting, which is faster for many small files. */
export function* fileChunks(path: string, size: number): Generator<Buffer> {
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

export function withoutBom(chunk: Buffer): Buffer {
  return chunk.subarray(0, BOM.length).equals(BOM) ? chunk.subarray(BOM.length) : chunk;
}

/** For what is being unpacked, whose size is known only once it is too late. */
export async function* atMost(chunks: AsyncIterable<Buffer>, bytes: number, refusal: string): AsyncGenerator<Buffer> {
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    if (size > bytes) throw new UserError(refusal);
    yield chunk;
  }
}
