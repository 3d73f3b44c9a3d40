/**
 * tRPC sends each reply through the global `TextEncoderStream`. Node's walks the text in JavaScript, at about 60 ms a
 * megabyte, in case a chunk ends inside a character. tRPC's chunks are whole lines of JSON, so they can go at once.
 */
class WholeChunkEncoder extends TransformStream<string, Uint8Array> {
  readonly encoding = "utf-8";

  constructor() {
    super({ transform: (text, output) => output.enqueue(Buffer.from(text)) });
  }
}

export function encodeRepliesQuickly(): void {
  Object.assign(globalThis, { TextEncoderStream: WholeChunkEncoder });
}
