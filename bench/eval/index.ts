import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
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

/** The whole command, from start to exit, with its spending cap and its saving of every answer. */
async function timeOurs(project: string, handler: Handler): Promise<number> {
  const endpoint = await startEndpoint(handler, { record: false });
  try {
    const price = { input: 0.1, output: 0.4 };
    const model = { provider: "openai", model: "scripted", baseUrl: endpoint.url, concurrency: CONNECTIONS, price };
    await writeFile(join(project, "tasteloop.yaml"), JSON.stringify({ models: { model } }));
    return await seconds(async (): Promise<void> => {
      const { overall } = await cliJson(project, ["eval", "--model", "model", "--sample", randomUUID()]);
      assert.equal(overall.seeded.parsed + overall.reversed.parsed, REQUESTS);
      assert.ok(endpoint.stats.requests >= REQUESTS);
    });
  } finally {
    await endpoint.close();
  }
}

/** The peer is handed the same requests ready-made, so it neither renders them nor counts their tokens. */
async function timePeer(root: string, questions: readonly SplitFork[], liveLog: boolean): Promise<number> {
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
  const cwd = await mkdtemp(join(root, "peer-"));
  await writeFile(join(cwd, "samples.jsonl"), samples.join("\n"));
  const endpoint = await startEndpoint(() => ANSWER, { record: false });
  try {
    const args = [assetPath("bench/eval/peer.py"), "samples.jsonl", endpoint.url, `${CONNECTIONS}`, `${liveLog}`];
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
    // Its live log, on by default, is what lets it recover from a crash, as saving each answer does for Tasteloop.
    const peer = REQUESTS / (await timePeer(root, questions, true));
    const leanPeer = REQUESTS / (await timePeer(root, questions, false));
    const importing = await seconds(() => cliJson(root, ["import", "release"]));
    const asking = await timeOurs(root, () => ANSWER);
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
      row("higher", {
        name: "against Inspect AI with its live log off",
        unit,
        ours: REQUESTS / asking,
        peer: leanPeer,
      }),
    ];
    console.error(`${peer.toFixed(0)}, ${leanPeer.toFixed(0)} and ${(REQUESTS / asking).toFixed(0)} requests a second`);
    for (const limit of [perSecond(25, 500), atOnce(20, 750)]) {
      console.error(`A slow endpoint that takes ${limit.name}`);
      const ours = (await timeOurs(root, limit.handler)) / limit.leastSeconds(REQUESTS);
      console.error(`${ours.toFixed(3)} times the least time`);
      rows.push(row("lower", { name: `slow endpoint, ${limit.name}`, unit: "x the least time", ours, peer: 1.1 }));
    }
    return rows;
  } finally {
    await rm(root, { recursive: true, force: true });
  }
}
