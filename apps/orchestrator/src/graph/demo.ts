import { loadTasks } from "@tasteloop/agent";
import { assetPath, UserError } from "@tasteloop/core";
import { listTaskIds } from "@tasteloop/store/tasks";
import { Config } from "../config.ts";
import type { Job } from "../job.ts";
import { type LoopOptions, runLoop } from "./loop.ts";

/** The loop with default settings, whatever tasteloop.yaml says, so that it can reach no paid model. */
export async function runDemo(job: Job, options: LoopOptions): Promise<number> {
  const config = Config.parse({ tasks: assetPath("examples/tasks") });
  const bundled = new Set((await loadTasks(config.tasks)).tasks.map(({ task }) => task.id));
  if ((await listTaskIds(job.db)).some((id) => !bundled.has(id))) {
    throw new UserError(
      "This project holds other tasks, and the demo's small model would judge their forks. Run the demo in an empty folder, without TASTELOOP_DATABASE_URL.",
    );
  }
  return runLoop({ ...job, config }, options);
}
