import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type Fork, hashOf, type Split, UserError } from "@tasteloop/core";
import {
  downloadRelease,
  freezeRelease,
  isHubAddress,
  type Manifest,
  type ReleasedFork,
  type ReleaseHeader,
  readRelease,
  type SplitFork,
} from "@tasteloop/formats/release";
import { batches } from "@tasteloop/store/batches";
import { loadForks, type StoredFork, saveForks } from "@tasteloop/store/forks";
import { listReleases, type StoredRelease, saveRelease } from "@tasteloop/store/releases";
import type { Job } from "../job.ts";

export interface OpenRelease {
  name: string;
  header: ReleaseHeader;
  questions: (SplitFork & { fork: StoredFork })[];
}

export interface ReleaseSummary {
  name: string;
  sha256: string;
  canary: string;
  questions: Record<Split, number>;
  /** How many of them came from other releases, whose terms may forbid passing them on. */
  imported: number;
}

function questionOf(fork: StoredFork): OpenRelease["questions"][number] {
  return { fork, published: fork.published, split: fork.split };
}

/** Two publishers may both call theirs v1.0; the second then gets a suffix. */
async function recordImport(job: Job, manifest: Manifest, forkIds: string[]): Promise<string> {
  const { schema_version, domains, ...header } = manifest;
  const content = hashOf(forkIds.toSorted());
  const holder = (await listReleases(job.db)).find(({ name }) => name === header.release);
  const taken = holder && hashOf(holder.forkIds.toSorted()) !== content;
  const name = taken ? `${header.release}-${content.slice(0, 6)}` : header.release;
  await saveRelease(job.db, { name, header, forkIds });
  return name;
}

async function forksById(job: Job, forkIds: readonly string[]): Promise<Map<string, StoredFork>> {
  const forks = new Map<string, StoredFork>();
  for (const ids of batches(forkIds)) {
    for (const fork of await loadForks(job.db, { ids })) forks.set(fork.id, fork);
  }
  return forks;
}

/** Our own exports keep their forks' ids. A row edited since is another question, with no answers saved for it. */
async function store(job: Job, questions: readonly ReleasedFork[]): Promise<{ added: number; forkIds: string[] }> {
  const known: Map<string, Fork> = await forksById(
    job,
    questions.map(({ fork }) => fork.id),
  );
  const forks = questions.map(({ fork, published }) => {
    const { id, question, label } = fork;
    const holder = known.get(id) ?? fork;
    known.set(id, holder);
    const edited = holder.label !== label || !isDeepStrictEqual(holder.question, question);
    return { ...fork, id: edited ? hashOf(id, question, label) : id, published };
  });
  return { added: await saveForks(job.db, forks, { imported: true }), forkIds: forks.map(({ id }) => id) };
}

/** Stores imported questions, and their release when they come with a manifest. Gives how many were new. */
export async function saveQuestions(
  job: Job,
  { questions, manifest }: { questions: readonly ReleasedFork[]; manifest?: Manifest },
): Promise<number> {
  const { added, forkIds } = await store(job, questions);
  if (manifest) await recordImport(job, manifest, forkIds);
  return added;
}

async function withQuestions(job: Job, { name, header, forkIds }: StoredRelease): Promise<OpenRelease> {
  const forks = await forksById(job, forkIds);
  const questions = forkIds.flatMap((id) => forks.get(id) ?? []).map(questionOf);
  return { name, header: header as ReleaseHeader, questions };
}

/** By its name, or the newest without one. A folder's absolute path or an `hf:` address is imported first. */
export async function openRelease(job: Job, reference?: string): Promise<OpenRelease> {
  let name = reference;
  if (reference && (isHubAddress(reference) || (isAbsolute(reference) && existsSync(reference)))) {
    const hub = { cache: join(job.stateDir, "hub"), env: job.env, signal: job.signal };
    const { manifest, questions } = await readRelease(
      isHubAddress(reference) ? await downloadRelease(reference, hub) : reference,
    );
    name = await recordImport(job, manifest, (await store(job, questions)).forkIds);
  }
  const releases = await listReleases(job.db);
  const found = releases.find((release) => name === undefined || release.name === name);
  if (found) return withQuestions(job, found);
  const known =
    releases.length > 0
      ? `There are: ${releases.map((release) => release.name).join(", ")}.`
      : "`tasteloop release` makes one.";
  throw new UserError(`There is no release${name ? ` or folder called ${name}` : " yet"}. ${known}`);
}

export async function acceptedQuestions(job: Job): Promise<OpenRelease["questions"]> {
  return (await loadForks(job.db, { status: "accepted" })).map(questionOf);
}

export interface ReleaseOptions {
  name?: string;
  /** Imported questions may be gated, so they are mixed in with the project's own only when asked for. */
  withImported?: boolean;
}

/** Freezes the accepted forks. Without a name, and with nothing new, it gives the release that already holds them. */
export async function release(job: Job, options: ReleaseOptions): Promise<ReleaseSummary> {
  const accepted = await acceptedQuestions(job);
  const own = accepted.filter(({ fork }) => !fork.imported);
  const questions = options.withImported || own.length === 0 ? accepted : own;
  if (questions.length === 0) {
    throw new UserError("There is no accepted fork to release. Run `tasteloop mine` and `tasteloop judge` first.");
  }
  const releases = await listReleases(job.db);
  const fresh = freezeRelease("", questions);
  const sha256 = fresh.source_release_manifest_sha256;
  const same = releases.filter(({ header }) => (header as ReleaseHeader).source_release_manifest_sha256 === sha256);
  let number = 1;
  while (releases.some((each) => each.name === `v${number}`)) number++;
  const name = options.name ?? same[0]?.name ?? `v${number}`;
  const forkIds = questions.map(({ fork }) => fork.id);
  const saved = await saveRelease(job.db, { name, header: { ...fresh, release: name }, forkIds });
  if (!saved && !same.some((each) => each.name === name)) {
    throw new UserError(
      `The release ${name} exists with other questions, and a release never changes. Use a new name.`,
    );
  }
  const count = (split: Split): number => questions.filter((question) => question.split === split).length;
  return {
    name,
    sha256,
    canary: fresh.canary,
    imported: questions.filter(({ fork }) => fork.imported).length,
    questions: { train: count("train"), dev: count("dev"), test: count("test") },
  };
}
