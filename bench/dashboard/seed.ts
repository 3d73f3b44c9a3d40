import type { Step, Trajectory } from "@tasteloop/core";
import type { Answer, Result } from "@tasteloop/eval";
import type { Db } from "@tasteloop/store";
import { saveTrajectories } from "@tasteloop/store/trajectories";
import { sql } from "drizzle-orm";
import { keepRun } from "../../apps/orchestrator/src/stages/evaluate-records.ts";
import { sampleTrajectory } from "../../test/support/samples.ts";

export const SIZE = 100_000;
const TASKS = 20_000;
const QUESTIONS = 2000;

const TABLES = `
  insert into tasks (id, name, domain, instruction, fingerprint, split)
  select 't' || n, 'project-' || n % 97 || '__issue-' || n, 'engineering', repeat(md5(n::text), 8), md5(n::text),
    (array['train', 'train', 'train', 'dev', 'test'])[1 + n % 5] from generate_series(1, ${TASKS}) n;
  insert into trajectories (id, task_id, source, model, status, outcome, step_count, round)
  select 'r' || n, 't' || 1 + n % ${TASKS}, 'seed', 'agent', s, '{"status":"' || s || '","reason":"cause ' || n % 7 || '"}', 0, 1 + n % 50
  from generate_series(1, ${SIZE}) n,
    lateral (select case when n % 31 = 0 then 'unscored' when n % 3 = 0 then 'failed' else 'passed' end s) outcome;
  insert into forks (id, task_id, split, imported, method, source, query, prefix, prefix_steps, options, label, evidence,
    status, drop_reason, votes, horizon, round, created_at)
  select md5(n::text), 't' || 1 + n % ${TASKS}, (array['train', 'train', 'train', 'dev', 'test'])[1 + (1 + n % ${TASKS}) % 5], false,
    (array['parallel', 'detour'])[1 + n % 7 / 4], 'seed', repeat(md5(n::text), 8), repeat('[0] $ pytest ' || md5(n::text), 15), 15,
    '["Patch the parser in module' || n % 1009 || ' and run the tests again", "Rewrite helper' || n || ' before the next build"]', n % 2,
    '{"why":"","citations":[],"branches":[{"continuation":"","outcome":""},{"continuation":"","outcome":""}]}',
    case when n % 3 = 0 then 'dropped' else 'accepted' end, case when n % 3 = 0 then (array['trivial', 'undecidable'])[1 + n % 2] end,
    '[]', (array['in_prefix', 'inferable', 'next_step', 'more_work'])[1 + n % 11 % 4], 1 + n % 50, now() - n * interval '1 minute'
  from generate_series(1, ${SIZE}) n;
  insert into candidates (id, task_id, method, trajectory_ids, generator, fork_id, drop_reason)
  select 'c' || n, 't' || 1 + n % ${TASKS}, 'detour', '[]', '{}', case when n <= ${SIZE} then md5(n::text) end,
    case when n > ${SIZE} then 'no_fork' end from generate_series(1, ${SIZE * 1.5}) n;
  insert into rounds (number, benchmark_size, finished_at) select n, n * 1333, now() from generate_series(1, 50) n`;

/** 7,000 steps, with a 5 MB output among the first. */
function longRun(): Trajectory {
  const output = (lines: number): string =>
    Array.from({ length: lines }, (_, line) => `test_case_${line} ... ok\n`).join("");
  const steps = Array.from(
    { length: 7000 },
    (_, step): Step => ({
      text: `Trying idea ${step}.`,
      actions: [{ kind: "command", command: "pytest", exitCode: 0, output: output(step === 3 ? 220_000 : 20) }],
    }),
  );
  return sampleTrajectory({ id: "long", steps });
}

function resultsOf(skill: number): Result[] {
  const usage = { input: 9000, cachedInput: 0, output: 50, reasoning: 0 };
  const answer = (place: 0 | 1): Answer => ({ status: "answered", place, usage, cost: 0.01, truncated: false });
  return Array.from({ length: QUESTIONS }, (_, index) => ({
    ...{ id: `q${index}`, task: `t${index >> 2}`, domain: "engineering", cell: "detour_engineering" },
    ...{ horizon: "next_step", label: 0, longer: null },
    answers: [answer(0), answer(index % 7 < skill ? 1 : 0)],
  }));
}

export async function seed(db: Db): Promise<void> {
  for (const statement of TABLES.split(";")) await db.execute(sql.raw(statement));
  await saveTrajectories(db, [longRun()]);
  for (const skill of [2, 3, 4, 5]) {
    const run = { protocol: { id: "seed", digest: "seed" }, stopped: null, leftOut: 0, maxTokens: 0 };
    await keepRun(db, { ...run, model: `model-${skill}`, results: resultsOf(skill) }, "test");
  }
  await db.execute(sql`vacuum analyze`);
}
