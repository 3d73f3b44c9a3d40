import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { assetPath, LETTERS, renderQuestion, sideInOrder } from "@tasteloop/core";
import { freezeRelease, type SplitFork, writeRelease } from "@tasteloop/formats/release";
import { cliJson } from "../../test/support/cli.ts";
import { type Handler, startEndpoint } from "../../test/support/endpoint.ts";
import { peerEnvironment } from "../peer.ts";
import { type Row, row } from "../row.ts";
import { ANSWER, atOnce, perSecond } from "./endpoints.ts";
import { syntheticQuestions } from "./questions.ts";

const PEER = ["inspect-ai==0.3.299", "openai==3.77.0"];
const REQUESTS = 1004;
const CONNECTIONS = 32;

async function seconds(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** Whole commands, from start to exit, in a new project. */
async function timeOurs(root: string, handler: Handler): Promise<{ importing: number; asking: number }> {
  const dir = await mkdtemp(join(root, "project-"));
  const endpoint = await startEndpoint(handler, { record: false });
  try {
    const model = { provider: "openai", model: "scripted", baseUrl: endpoint.url, concurrency: CONNECTIONS };
    await writeFile(join(dir, "tasteloop.yaml"), JSON.stringify({ models: { model } }));
    const importing = await seconds(() => cliJson(dir, ["import", join(root, "release")]));
    const asking = await seconds(async (): Promise<void> => {
      const { overall } = await cliJson(dir, ["eval", "--model", "model"]);
      assert.equal(overall.seeded.parsed + overall.reversed.parsed, REQUESTS);
    });
    return { importing, asking };
  } finally {
    await endpoint.close();
  }
}

/** The peer is handed the same requests ready-made, so it neither renders them nor counts their tokens. */
async function timePeer(root: string, questions: readonly SplitFork[]): Promise<number> {
  const python = join(peerEnvironment(PEER), "python");
  const samples = questions.flatMap(({ fork }) =>
    [false, true].map((reversed): string => {
      const { system, user } = renderQuestion(fork.question, reversed);
      const input = [
        { role: "system", content: system },
        { role: "user", content: user },
      ];
      return JSON.stringify({ input, target: LETTERS[sideInOrder(fork.label, reversed)] });
    }),
  );
  const cwd = join(root, "peer");
  await mkdir(cwd);
  await writeFile(join(cwd, "samples.jsonl"), samples.join("\n"));
  const endpoint = await startEndpoint(() => ANSWER, { record: false });
  try {
    const args = [assetPath("bench/eval/peer.py"), "samples.jsonl", endpoint.url, `${CONNECTIONS}`];
    return await seconds(async (): Promise<void> => {
      const { stdout } = await promisify(execFile)(python, args, {
        cwd,
        env: { ...process.env, BENCH_API_KEY: "none" },
      });
      assert.deepEqual([Number(stdout), endpoint.stats.requests], [0.5, REQUESTS]);
    });
  } finally {
    await endpoint.close();
  }
}

export async function run(): Promise<Row[]> {
  const root = await mkdtemp(join(tmpdir(), "tasteloop-bench-"));
  try {
    const questions = await syntheticQuestions();
    await writeRelease(join(root, "release"), freezeRelease("synthetic", questions), questions);
    console.error("An instant endpoint: Inspect AI, then Tasteloop");
    const peer = REQUESTS / (await timePeer(root, questions));
    const { importing, asking } = await timeOurs(root, () => ANSWER);
    const unit = "requests/s";
    const rows = [
      row("higher", {
        name: "502 questions, instant endpoint, against Inspect AI",
        unit,
        ours: REQUESTS / asking,
        peer,
      }),
      row("higher", {
        name: "the same, with a new project and the import",
        unit,
        ours: REQUESTS / (importing + asking),
        peer,
      }),
    ];
    for (const limit of [perSecond(25, 500), atOnce(20, 750)]) {
      console.error(`A slow endpoint that takes ${limit.name}`);
      const ours = (await timeOurs(root, limit.handler)).asking / limit.leastSeconds(REQUESTS);
      rows.push(row("lower", { name: `slow endpoint, ${limit.name}`, unit: "x the least time", ours, peer: 1.1 }));
    }
    return rows;
  } finally {
    await rm(root, { recursive: true, force: true });
  }
}
