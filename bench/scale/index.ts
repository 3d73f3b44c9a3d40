import { readdirSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { withPostgres } from "../postgres.ts";
import { type Row, row } from "../row.ts";
import { seedProject } from "./seed.ts";
import type { Measure } from "./timing.ts";

/** These only read, so they go first and see the project as it was seeded. */
const FIRST = ["start", "queries", "pages"];

/** A setting that narrows the run, such as SCALE_CASES=start,queries. */
function chosen(name: string, all: string[]): string[] {
  return process.env[`SCALE_${name}`]?.split(",") ?? all;
}

async function measureProject(scale: number, url?: string): Promise<Row[]> {
  const files = readdirSync(new URL("cases", import.meta.url)).map((file) => file.replace(".ts", ""));
  const where = `${scale}x, ${url ? "PostgreSQL" : "embedded"}`;
  const dir = await mkdtemp(join(tmpdir(), "tasteloop-bench-scale-"));
  const project = { dir, url, scale, env: { TASTELOOP_DATABASE_URL: url ?? "" } };
  const rows: Row[] = [];
  try {
    console.error(`${where}: seeding`);
    await seedProject(project);
    for (const file of chosen("CASES", [...new Set([...FIRST, ...files])])) {
      console.error(`${where}: ${file}`);
      const { measure }: { measure: Measure } = await import(`./cases/${file}.ts`);
      for await (const { name, ms, targetMs } of measure(project))
        rows.push(row("lower", { name: `${name} (${where})`, unit: "ms", ours: ms, peer: targetMs }));
    }
    return rows;
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}

/** The widest gap comes first. */
export async function run(): Promise<Row[]> {
  const engines = chosen("ENGINES", ["embedded", "postgres"]);
  const rows: Row[] = [];
  for (const scale of chosen("SIZES", ["1", "10"]).map(Number)) {
    if (engines.includes("embedded")) rows.push(...(await measureProject(scale)));
    if (engines.includes("postgres")) rows.push(...(await withPostgres((url) => measureProject(scale, url))));
  }
  return rows.sort((a, b) => a.ratio - b.ratio);
}
