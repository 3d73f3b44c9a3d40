import { UserError } from "@tasteloop/core";
import { asyncBufferFromFile, parquetMetadataAsync, parquetReadObjects } from "hyparquet";
import { compressors } from "hyparquet-compressors";
import type { FileRecord } from "./json-records.ts";

const MAX_GROUP_BYTES = 2 ** 30;

/** The rows of a parquet file, one row group in memory at a time. */
export async function* parquetRecords(path: string): AsyncGenerator<FileRecord> {
  const file = await asyncBufferFromFile(path);
  const metadata = await parquetMetadataAsync(file);
  let rowStart = 0;
  for (const group of metadata.row_groups) {
    if (group.total_byte_size > MAX_GROUP_BYTES) {
      throw new UserError("a row group is larger than the limit of 1 GiB: write smaller groups, or JSONL");
    }
    const rowEnd = rowStart + Number(group.num_rows);
    for (const value of await parquetReadObjects({ file, metadata, compressors, rowStart, rowEnd })) {
      yield { place: `row ${++rowStart}`, value };
    }
  }
}
