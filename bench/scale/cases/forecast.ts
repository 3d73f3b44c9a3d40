import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { forecastsOf, postsOf } from "../seed-forecasts.ts";
import { once, type Project, repeated, type Timing } from "../timing.ts";

export async function* measure(project: Project): AsyncGenerator<Timing> {
  const { dir, scale } = project;
  const write = (name: string, rows: object[]): Promise<void> =>
    writeFile(join(dir, name), rows.map((row) => JSON.stringify(row)).join("\n"));
  await write("forecasts.jsonl", forecastsOf(500 * scale));
  await write(
    "posts.jsonl",
    postsOf(5000 * scale).map(({ at, text }) => ({ username: "other", created_at: at, full_text: text })),
  );
  yield repeated(project, "forecast search big dune", 1000);
  for (const line of ["people", "search big absent", "score forecasts.jsonl"])
    yield once(project, `forecast ${line}`, 1000);
  for (const line of ["import posts.jsonl", "delete other"]) yield once(project, `forecast ${line}`, 5000);
}
