import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type Handler, startEndpoint } from "../../../test/support/endpoint.ts";
import { forecastsOf, postsOf } from "../seed-forecasts.ts";
import { once, type Project, repeated, type Timing } from "../timing.ts";

const CUTOFF = "2023-06-01";
const AGENT = `search dune
jq -c '{id, endorsing: 0.15, disendorsing: 0.05, neutral: 0.8}' targets.jsonl > forecast.jsonl`;

/** Answers at once. It finds each "Title N", and as the agent it searches once and forecasts the base rate. */
const reply: Handler = ({ prompt, messages }) => {
  if (prompt.includes("Which of these names")) return '{"same": []}';
  if (prompt.includes("Find the targets")) {
    const found = [...prompt.matchAll(/"post":(\d+),"text":"Read (Title \d+)/g)];
    return JSON.stringify({
      targets: found.map(([, post, name]) => ({ post: Number(post), name, stance: "endorsing" })),
    });
  }
  return messages.some(({ role }) => role === "tool")
    ? "Done."
    : { toolCalls: [{ name: "bash", args: { command: AGENT } }] };
};

/** A neighbour's archive, and a month in which the seeded person names one title in five. */
function rowsOf(scale: number): object[] {
  const titles = Array.from({ length: 50 * scale }, (_, index) => ({
    username: index % 5 === 0 ? "big" : "other",
    created_at: CUTOFF,
    full_text: `Read Title ${index}`,
  }));
  return [
    ...postsOf(5000 * scale).map(({ at, text }) => ({ username: "other", created_at: at, full_text: text })),
    { username: "big", created_at: "2020-01-01", full_text: "Hello", reply_to_username: "other" },
    ...titles,
  ];
}

export async function* measure(project: Project): AsyncGenerator<Timing> {
  const { dir, scale } = project;
  const write = (name: string, rows: object[]): Promise<void> =>
    writeFile(join(dir, name), rows.map((row) => JSON.stringify(row)).join("\n"));
  await write("forecasts.jsonl", forecastsOf(500 * scale));
  await write("posts.jsonl", rowsOf(scale));
  yield repeated(project, "forecast search big dune", 1000);
  for (const line of ["people", "search big absent", "score forecasts.jsonl"])
    yield once(project, `forecast ${line}`, 1000);
  yield once(project, "forecast import posts.jsonl", 5000);

  const endpoint = await startEndpoint(reply, { record: false });
  const models = { m: { provider: "openai", model: "m", baseUrl: endpoint.url, price: { input: 0, output: 0 } } };
  await write("tasteloop.yaml", [{ models, roles: { agent: "m", generator: "m" } }]);
  try {
    yield once(project, `forecast run big --cutoff ${CUTOFF} --rounds 0`, 20_000);
    yield once(project, `forecast digest big --until ${CUTOFF}`, 20_000);
  } finally {
    await Promise.all([endpoint.close(), rm(join(dir, "tasteloop.yaml"))]);
  }
  yield once(project, "forecast delete other", 5000);
}
