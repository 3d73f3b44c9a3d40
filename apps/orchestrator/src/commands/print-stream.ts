import { pipeline } from "node:stream/promises";

/** Writes to standard output no faster than it is read. */
export async function printStream(chunks: AsyncIterable<string>): Promise<void> {
  await pipeline(chunks, process.stdout, { end: false }).catch((error: NodeJS.ErrnoException) => {
    // A reader such as `head` has had enough.
    if (error.code !== "EPIPE") throw error;
  });
}
