import { messageOf, redact } from "@tasteloop/core";
import { ZodError } from "zod";

export interface Skipped {
  path: string;
  reason: string;
}

const NAMED_PER_FILE = 20;

function causeOf(error: unknown): string {
  const issue = error instanceof ZodError ? error.issues[0] : undefined;
  return issue ? `${issue.path.join(".") || "the record"}: ${issue.message}` : messageOf(error);
}

/** What went wrong in one file: the first few faults by name, and the rest as a count. */
export class Problems {
  count = 0;
  private readonly named: Skipped[] = [];

  constructor(private readonly path: string) {}

  add(place: string | undefined, cause: unknown, path: string = this.path): void {
    if (++this.count > NAMED_PER_FILE) return;
    this.named.push({ path, reason: redact(place ? `${place}: ${causeOf(cause)}` : causeOf(cause)) });
  }

  list(): Skipped[] {
    const more = this.count - this.named.length;
    return more > 0 ? [...this.named, { path: this.path, reason: `${more} more like those above` }] : this.named;
  }
}
