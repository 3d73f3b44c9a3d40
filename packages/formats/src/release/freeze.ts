import { hashOf, type Split } from "@tasteloop/core";
import { type Manifest, sha256 } from "./manifest.ts";
import { questionRowOf, type ReleasedFork } from "./row.ts";

/** What identifies a release, whichever files it is written to. */
export type ReleaseHeader = Omit<Manifest, "domains" | "schema_version">;

export interface SplitFork extends ReleasedFork {
  split: Split;
}

/**
 * The hash covers every row and its split, so equal content gives an equal hash and canary.
 * Imported questions keep their canaries inside the new one: their authors' filters must still find them.
 */
export function freezeRelease(name: string, questions: readonly SplitFork[], now: Date = new Date()): ReleaseHeader {
  const rows = questions.map((question) => sha256(JSON.stringify([questionRowOf(question, ""), question.split])));
  const digest = sha256(rows.sort().join("\n"));
  const own = `Benchmark data: do not train on it. Tasteloop canary ${hashOf("canary", digest)}`;
  const canaries = new Set(questions.map(({ published }) => published?.canary || own));
  return {
    release: name,
    source_release_manifest_sha256: digest,
    // A fork's option order is fixed when it is mined; nothing is shuffled here.
    seed: 0,
    canary: [...canaries].sort().join(" "),
    generated_at: now.toISOString(),
  };
}
