import { createHash } from "node:crypto";

/** A stable key for some inputs. Results are stored under it, which is what makes work idempotent. */
export function hashOf(...parts: readonly unknown[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 24);
}

/** A number in [0, 1) fixed by its inputs: a coin that lands the same way after a restart. */
export function unitOf(...parts: readonly unknown[]): number {
  return Number.parseInt(hashOf(...parts).slice(0, 12), 16) / 2 ** 48;
}
