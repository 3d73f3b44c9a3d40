import { clip, redact } from "@tasteloop/core";

const OUTPUT_LIMIT = 24_000;

export interface Collector {
  push(text: string): void;
  text(): string;
}

/**
 * Holds the head and tail of a command's output in constant memory.
 * It keeps twice what it shows, so that a secret which lies across a cut is still whole when it is redacted.
 */
export function collectOutput(): Collector {
  let head = "";
  let tail = "";
  let length = 0;
  return {
    push(text: string): void {
      const room = OUTPUT_LIMIT - head.length;
      head += text.slice(0, room);
      tail = (tail + text.slice(room)).slice(-OUTPUT_LIMIT);
      length += text.length;
    },
    text(): string {
      if (length <= 2 * OUTPUT_LIMIT) return clip(redact(head + tail), OUTPUT_LIMIT);
      const ends = [redact(head).slice(0, OUTPUT_LIMIT / 2), redact(tail).slice(-OUTPUT_LIMIT / 2)];
      return ends.join(`\n... [${length - OUTPUT_LIMIT} characters left out] ...\n`).toWellFormed();
    },
  };
}
