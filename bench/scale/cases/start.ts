import { runCli } from "../../../test/support/cli.ts";
import { medianOfThree, serving } from "../../dashboard/serving.ts";
import { elapsed, once, type Project, repeated, type Timing } from "../timing.ts";

export async function* measure(project: Project): AsyncGenerator<Timing> {
  const { dir, env } = project;
  yield { name: "--help", ms: await medianOfThree(() => elapsed(() => runCli(dir, ["--help"]))), targetMs: 200 };
  yield repeated(project, "status", 1000);
  for (const line of ["spend", "students", "token create bench", "token list", "token revoke bench"])
    yield once(project, line, 1000);
  const start = performance.now();
  yield {
    name: "serve, until it listens",
    ms: await serving(dir, env, async () => performance.now() - start),
    targetMs: 1000,
  };
}
