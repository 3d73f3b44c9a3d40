import { existsSync } from "node:fs";
import { type Report, UserError } from "@tasteloop/core";
import { stateDirOf } from "../project.ts";
import type { Api, JobStream } from "../server/client.ts";

/**
 * Runs one job, and holds the database only for that long. An editor keeps its server for days: were that the owner,
 * every other command would run inside it, with its environment, and end when the editor closes.
 */
export async function visit<T>(
  dir: string,
  { signal, report }: { signal: AbortSignal; report: Report },
  start: (api: Api) => JobStream<T>,
): Promise<T> {
  const url = process.env.TASTELOOP_DATABASE_URL;
  if (!url && !existsSync(stateDirOf(dir))) {
    throw new UserError(
      `${dir} holds no Tasteloop project. Start the server with \`tasteloop mcp --project <folder>\`.`,
    );
  }
  const { connect } = await import("../server/connect.ts");
  const { createApi, followJob } = await import("../server/client.ts");
  const backend = await connect(dir, url);
  try {
    return await followJob(start(createApi(backend, "admin", signal)), report);
  } finally {
    // Closing waits for any command that joined meanwhile, and the answer must not.
    backend.close().catch(console.error);
  }
}
