import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { hashOf, UserError } from "@tasteloop/core";
import type { SchemaElement } from "hyparquet-writer";
import { renderDataCard } from "./data-card.ts";
import type { ReleaseHeader } from "./freeze.ts";
import { countCells, MANIFEST_FILE, type Manifest, sha256 } from "./manifest.ts";
import { QuestionRow, questionRowOf, type ReleasedFork } from "./row.ts";

const COLUMNS = Object.keys(QuestionRow.shape) as (keyof QuestionRow)[];

function textColumn(name: string): SchemaElement {
  return { name, type: "BYTE_ARRAY", converted_type: "UTF8", repetition_type: "OPTIONAL" };
}

function columnSchema(name: keyof QuestionRow): SchemaElement[] {
  if (name === "prefix_steps" || name === "answer_index") return [{ name, type: "INT32", repetition_type: "OPTIONAL" }];
  if (name !== "choices") return [textColumn(name)];
  return [
    { name, converted_type: "LIST", repetition_type: "OPTIONAL", num_children: 1 },
    { name: "list", repetition_type: "REPEATED", num_children: 1 },
    textColumn("element"),
  ];
}

async function encodeParquet(rows: readonly QuestionRow[]): Promise<Uint8Array> {
  const { parquetWriteBuffer } = await import("hyparquet-writer");
  const buffer = parquetWriteBuffer({
    schema: [{ name: "schema", num_children: COLUMNS.length }, ...COLUMNS.flatMap(columnSchema)],
    columnData: COLUMNS.map((name) => ({ name, data: rows.map((row) => row[name]) })),
  });
  return new Uint8Array(buffer);
}

/** A domain is the user's own word, so it may not be a safe or, where case is ignored, a distinct folder name. */
function folderOf(domain: string): string {
  const safe = domain.toLowerCase().replace(/[^a-z0-9_-]/g, "_");
  return safe === domain ? safe : `${safe}-${hashOf(domain).slice(0, 6)}`;
}

/** Fills a new folder beside `folder` and then renames it, so no reader meets half a release. */
export async function writeFolder(folder: string, files: ReadonlyMap<string, Uint8Array | string>): Promise<void> {
  if (existsSync(folder) && (await readdir(folder).catch(() => [folder])).length > 0) {
    throw new UserError(`${folder} exists and is not an empty folder. Name a new one, or remove it first.`);
  }
  await mkdir(dirname(folder), { recursive: true });
  const scratch = await mkdtemp(`${folder}.partial-`);
  try {
    for (const [path, data] of files) {
      await mkdir(dirname(join(scratch, "files", path)), { recursive: true });
      await writeFile(join(scratch, "files", path), data);
    }
    await rename(join(scratch, "files"), folder);
  } finally {
    await rm(scratch, { recursive: true });
  }
}

/** Taste-Bench's layout, with a data card. Rows keep their order within a domain. */
export async function writeRelease(
  folder: string,
  header: ReleaseHeader,
  questions: readonly ReleasedFork[],
): Promise<Manifest> {
  const manifest: Manifest = { schema_version: 1, ...header, domains: {} };
  const files = new Map<string, Uint8Array | string>();
  for (const domain of [...new Set(questions.map(({ fork }) => fork.task.domain))].sort()) {
    const own = questions.filter(({ fork }) => fork.task.domain === domain);
    const path = `data/${folderOf(domain)}/test-00000-of-00001.parquet`;
    const bytes = await encodeParquet(own.map((question) => questionRowOf(question, header.canary)));
    const cells = countCells(own.map(({ fork }) => fork));
    manifest.domains[domain] = { path, n_rows: own.length, sha256: sha256(bytes), cells };
    files.set(path, bytes);
  }
  const forks = questions.map(({ fork }) => fork);
  files.set("README.md", renderDataCard(manifest, forks));
  files.set(MANIFEST_FILE, `${JSON.stringify(manifest, null, 2)}\n`);
  await writeFolder(folder, files);
  return manifest;
}
