import { fullDiskMessage } from "./full-disk.ts";

/** A failure that the user can mend. The message says what to do, and is shown without a stack. */
export class UserError extends Error {
  override readonly name: string = "UserError";
}

export function messageOf(error: unknown): string {
  return fullDiskMessage(error) ?? (error instanceof Error ? error.message : String(error));
}
