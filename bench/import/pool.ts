import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { assetPath, hashOf, unitOf } from "@tasteloop/core";

export type PoolFormat = "claude_code" | "atif";

interface Turn {
  id: string;
  time: string;
  text: string;
  tool: string;
  input: Record<string, string>;
  output: string;
}

const MODEL = "claude-sonnet-4-5";

/** Real code and prose, so that quotes, line breaks and words such as `token` are as frequent as in real logs. */
function corpus(): string {
  return ["packages/formats/src", "packages/models/src", "apps/orchestrator/src", "docs"]
    .flatMap((folder) =>
      readdirSync(assetPath(folder), { recursive: true }).map((name) => join(assetPath(folder), `${name}`)),
    )
    .filter((path) => /\.(?:ts|md)$/.test(path))
    .map((path) => readFileSync(path, "utf8"))
    .join("\n");
}

function uuid(...seed: unknown[]): string {
  return `${hashOf(seed)}00000000`.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

/** 10 to 70 turns. Outputs are mostly short and sometimes 20 KB, with a mean near 4 KB. */
function turnsOf(run: number, text: string): Turn[] {
  return Array.from({ length: 10 + Math.floor(60 * unitOf(run)) }, (_, turn): Turn => {
    const piece = (part: string, length: number): string => {
      const start = Math.floor(unitOf(run, turn, part) * (text.length - length));
      return text.slice(start, start + length).toWellFormed();
    };
    const edit = { file_path: `/app/${turn}.ts`, old_string: piece("old", 300), new_string: piece("new", 400) };
    return {
      id: hashOf(run, turn),
      time: new Date(Date.UTC(2026, 0, 1, 0, run, turn)).toISOString(),
      text: piece("text", 200),
      tool: turn % 3 === 2 ? "Edit" : "Bash",
      input: turn % 3 === 2 ? edit : { command: `grep -rn part${turn} src | head -n 400` },
      output: piece("output", 50 + Math.floor(20_000 * unitOf(run, turn, "size") ** 4)),
    };
  });
}

function claudeCode(session: string, task: string, turns: Turn[]): Record<string, string> {
  const usage = { input_tokens: 900, cache_read_input_tokens: 20_000, output_tokens: 120 };
  const lines = turns.flatMap(({ id, time, text, tool, input, output }): object[] => {
    const reply = (part: object): object => ({
      type: "assistant",
      timestamp: time,
      message: { id: `msg_${id}`, type: "message", role: "assistant", model: MODEL, content: [part], usage },
    });
    const result = { type: "tool_result", tool_use_id: `toolu_${id}`, content: output, is_error: false };
    return [
      reply({ type: "text", text }),
      reply({ type: "tool_use", id: `toolu_${id}`, name: tool, input }),
      {
        type: "user",
        timestamp: time,
        message: { role: "user", content: [result] },
        toolUseResult: { stdout: output },
      },
    ];
  });
  const prompt = { type: "user", timestamp: turns[0]?.time, message: { role: "user", content: task } };
  const common = { isSidechain: false, userType: "external", cwd: "/app", sessionId: session, version: "2.0.60" };
  const linked = [prompt, ...lines].map((line, index) =>
    JSON.stringify({
      parentUuid: index ? uuid(session, index - 1) : null,
      ...common,
      ...line,
      uuid: uuid(session, index),
    }),
  );
  return { [`${session}.jsonl`]: `${linked.join("\n")}\n` };
}

function atif(session: string, task: string, turns: Turn[]): Record<string, string> {
  const steps = turns.map(({ id, time, text, tool, input, output }, index) => ({
    step_id: index + 2,
    timestamp: time,
    source: "agent",
    message: text,
    tool_calls: [{ tool_call_id: id, function_name: tool, arguments: input }],
    observation: { results: [{ source_call_id: id, content: output }] },
    metrics: { prompt_tokens: 20_900, completion_tokens: 120 },
  }));
  const log = {
    schema_version: "ATIF-v1.5",
    session_id: session,
    agent: { name: "agent", version: "1.0", model_name: MODEL },
    steps: [{ step_id: 1, source: "user", message: task }, ...steps],
  };
  const result = {
    task_name: hashOf(task),
    trial_name: session,
    verifier_result: { rewards: { reward: turns.length % 2 } },
  };
  return {
    [`${session}/agent/trajectory.json`]: JSON.stringify(log, null, 2),
    [`${session}/result.json`]: JSON.stringify(result),
  };
}

/** Writes distinct runs, four to a task, until the folder holds `bytes`. Gives their number. */
export function writePool(folder: string, format: PoolFormat, bytes: number): number {
  const text = corpus();
  let run = 0;
  for (let written = 0; written < bytes; run++) {
    const task = `Fix the failing test in module ${Math.floor(run / 4)}.`;
    const files = (format === "atif" ? atif : claudeCode)(uuid(format, run), task, turnsOf(run, text));
    for (const [name, content] of Object.entries(files)) {
      const data = Buffer.from(content);
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), data);
      written += data.length;
    }
  }
  return run;
}
