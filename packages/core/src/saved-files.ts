import { messageOf, UserError } from "./errors.ts";

const MIB = 2 ** 20;

/** The text of a file that a person wrote, without its byte order mark and with LF line ends. */
export function decodeText(bytes: Uint8Array, name: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n");
  } catch {
    throw new UserError(`${name} is not UTF-8 text. Save it as UTF-8.`);
  }
}

/** The same from a stream, of which no more than the limit is read. */
export async function readText(stream: AsyncIterable<Uint8Array>, name: string, limitMib = 1): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of stream) {
      size += chunk.length;
      if (size > limitMib * MIB) break;
      chunks.push(chunk);
    }
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (error instanceof UserError || code === "ABORT_ERR") throw error;
    throw new UserError(code === "ENOENT" ? `${name} is missing.` : `Cannot read ${name}: ${messageOf(error)}.`);
  }
  if (size > limitMib * MIB) throw new UserError(`${name} is larger than the limit of ${limitMib} MiB.`);
  return decodeText(Buffer.concat(chunks), name);
}

/** What macOS and Windows leave in a folder or a ZIP file unasked. */
export function isStray(name: string): boolean {
  return /^(?:\._|(?:\.DS_Store|__MACOSX|Thumbs\.db|desktop\.ini)$)/.test(name);
}
