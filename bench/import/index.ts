import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runCli } from "../../test/support/cli.ts";
import { peerEnvironment } from "../peer.ts";
import { hasPostgres, withPostgres } from "../postgres.ts";
import { type Row, row } from "../row.ts";
import { type PoolFormat, writePool } from "./pool.ts";

const POOL_MB = 200;
const LARGE_POOL_MB = 2000;
const MEMORY_TARGET_MB = 500;
const TITLES: Record<PoolFormat, string> = { claude_code: "Claude Code sessions", atif: "Harbor trials" };
const PRINT_PEAK = "process.on('exit',()=>console.error('peak',process.resourceUsage().maxRSS))";

function scoutEnvironment(): string {
  const bin = peerEnvironment(["inspect-scout==0.7.1", "inspect-ai==0.3.299", "inspect-swe==0.2.72"]);
  // Scout reads ATIF with Harbor's data models. Harbor asks for Python 3.12, but those models run on 3.11 too.
  const harbor = ["--no-deps", "--python-version", "3.12", "--compile-bytecode", "harbor==0.26.0"];
  execFileSync(join(bin, "uv"), ["pip", "install", "--quiet", "--python", join(bin, "python"), ...harbor]);
  return bin;
}

/** Imports into a new project, start-up and the making of the database included. */
async function ours(root: string, pool: string, runs: number, url = ""): Promise<{ seconds: number; peak: number }> {
  const env = {
    NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(PRINT_PEAK)}`,
    TASTELOOP_DATABASE_URL: url,
  };
  const started = performance.now();
  const { status, stdout, stderr } = await runCli(mkdtempSync(join(root, "project-")), ["import", pool, "--json"], env);
  const seconds = (performance.now() - started) / 1000;
  if (status !== 0 || JSON.parse(stdout).trajectories !== runs) throw new Error(`import failed: ${stdout}${stderr}`);
  return { seconds, peak: Number([...stderr.matchAll(/peak (\d+)/g)].at(-1)?.[1]) / 1000 };
}

function scout(bin: string, format: PoolFormat, pool: string, runs: number): number {
  const store = `${pool}-scout`;
  const started = performance.now();
  execFileSync(join(bin, "scout"), ["import", format, "-P", `path=${pool}`, "-T", store], { stdio: ["ignore", 2, 2] });
  const seconds = (performance.now() - started) / 1000;
  const count = "import duckdb, sys; print(duckdb.read_parquet(sys.argv[1]).count('*').fetchone()[0])";
  const stored =
    existsSync(store) && Number(execFileSync(join(bin, "python"), ["-c", count, join(store, "*.parquet")]));
  if (stored !== runs) throw new Error(`Scout stored ${stored} of ${runs} runs.`);
  return seconds;
}

async function compare(root: string, bin: string, format: PoolFormat): Promise<Row[]> {
  const pool = join(root, format);
  const runs = writePool(pool, format, POOL_MB * 1e6);
  const peer = POOL_MB / scout(bin, format, pool, runs);
  const rowFor = async (database: string, url?: string): Promise<Row> =>
    row("higher", {
      name: `${POOL_MB} MB of ${TITLES[format]} into ${database}, against Inspect Scout`,
      unit: "MB/s",
      ours: POOL_MB / (await ours(root, pool, runs, url)).seconds,
      peer,
    });
  const embedded = await rowFor("the embedded database");
  return hasPostgres ? [embedded, await withPostgres((url) => rowFor("PostgreSQL", url))] : [embedded];
}

async function memory(root: string): Promise<Row> {
  const pool = join(root, "large");
  const half = (LARGE_POOL_MB * 1e6) / 2;
  const runs = writePool(pool, "claude_code", half) + writePool(pool, "atif", half);
  const { peak, seconds } = await withPostgres((url) => ours(root, pool, runs, url));
  console.error(`${runs} runs in ${seconds.toFixed(0)} s`);
  const name = `peak memory on a ${LARGE_POOL_MB / 1000} GB pool with PostgreSQL, against the target`;
  return row("lower", { name, unit: "MB", ours: peak, peer: MEMORY_TARGET_MB });
}

export async function run(): Promise<Row[]> {
  const bin = scoutEnvironment();
  const root = mkdtempSync(join(tmpdir(), "tasteloop-bench-"));
  try {
    if (!hasPostgres) console.error("Debian's postgresql is not installed, so the rows that need it are left out.");
    const rows = [...(await compare(root, bin, "claude_code")), ...(await compare(root, bin, "atif"))];
    return hasPostgres ? [...rows, await memory(root)] : rows;
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}
