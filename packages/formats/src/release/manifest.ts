import { createHash } from "node:crypto";
import { cellOf, type Fork, messageOf, UserError } from "@tasteloop/core";
import { z } from "zod";

export const MANIFEST_FILE = "export_manifest.json";

const digest = z.string().regex(/^[0-9a-f]{64}$/);
const insidePath = z.string().refine((path) => !/^[/\\]|:|(^|[/\\])\.\.([/\\]|$)/.test(path), "leaves the release");

/** Taste-Bench's loader refuses any other key. */
export const Manifest = z.object({
  schema_version: z.literal(1),
  release: z.string(),
  source_release_manifest_sha256: digest,
  seed: z.int(),
  canary: z.string(),
  domains: z.record(
    z.string(),
    z.object({ path: insidePath, n_rows: z.int(), sha256: digest, cells: z.record(z.string(), z.int()) }),
  ),
  generated_at: z.string(),
});
export type Manifest = z.infer<typeof Manifest>;

export function parseManifest(bytes: Uint8Array): Manifest {
  try {
    return Manifest.parse(JSON.parse(new TextDecoder().decode(bytes)));
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new UserError(`${MANIFEST_FILE} cannot be read: ${cause}`);
  }
}

export function sha256(data: Uint8Array | string): string {
  return createHash("sha256").update(data).digest("hex");
}

export function countCells(forks: readonly Fork[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const cell of forks.map(cellOf).sort()) counts[cell] = (counts[cell] ?? 0) + 1;
  return counts;
}
