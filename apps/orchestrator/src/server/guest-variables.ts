import type { Report } from "@tasteloop/core";

/** Read by Python and the container engine, which all of a process's jobs share. */
const OF_THE_PROCESS =
  /^(TASTELOOP_(PYTHON|CACHE_DIR)|HF_(TOKEN|ENDPOINT|HOME)|CUDA_VISIBLE_DEVICES|(DOCKER|CONTAINER)_HOST)$/;

/** Tells a command whose work the database's owner does which of its variables cannot follow it there. */
export function noteUnusedVariables(env: NodeJS.ProcessEnv | undefined, report: Report): void {
  const names = Object.keys(env ?? {}).filter((name) => OF_THE_PROCESS.test(name) && env?.[name] !== process.env[name]);
  if (names.length === 0) return;
  const message = `local models and containers run in process ${process.pid}, which has this project open, and do not see your ${names.join(", ")}. If they need to, stop that process first`;
  report({ stage: "setup", message });
}
