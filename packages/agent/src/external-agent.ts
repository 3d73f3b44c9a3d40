import { clip, hashOf, messageOf, type Trajectory, UserError } from "@tasteloop/core";
import type { Agent, Ending, Session } from "./agent.ts";
import { quote, type RunOptions, SandboxError } from "./sandbox/sandbox.ts";
import type { ExternalAgentSettings } from "./settings.ts";

const LOGS = "/logs/agent";
const TRAJECTORY = `${LOGS}/trajectory.json`;
const DEFAULT_SECONDS = 3600;

/** Reads a trajectory file's text in any supported format, redacted. Throws when it cannot. */
export type ReadTrajectory = (text: string) => Promise<Pick<Trajectory, "steps" | "model">>;

function passedVariables(names: readonly string[], hostEnv: NodeJS.ProcessEnv): Record<string, string> {
  return Object.fromEntries(
    names.map((name) => {
      const value = hostEnv[name];
      if (!value)
        throw new UserError(`rollout.external.passEnv names ${name}, which is not set. Set it, or remove it.`);
      return [name, value];
    }),
  );
}

/** A team's own agent. It runs inside the task's sandbox, so whatever it runs in turn stays there too. */
export function externalAgent(
  { command, upload, passEnv }: ExternalAgentSettings,
  read: ReadTrajectory,
  hostEnv: NodeJS.ProcessEnv = process.env,
): Agent {
  const passed = passedVariables(passEnv, hostEnv);
  // These are known to be secret whatever they look like. A short one is a flag, and would match ordinary text.
  const secrets = Object.values(passed).filter((value) => value.length >= 8);
  const spellings = secrets.flatMap((value) => [value, JSON.stringify(value).slice(1, -1)]);
  const conceal = (text: string): string =>
    spellings.reduce((rest, value) => rest.replaceAll(value, "[REDACTED]"), text);

  return {
    settings: `external/${hashOf(command, upload)}`,
    async work(session: Session): Promise<Ending> {
      const { id, sandbox, task, prompt } = session;
      if (session.steps.length > 0 || session.force) {
        throw new UserError(
          "An external agent cannot continue from a snapshot. Remove rollout.external to use a model.",
        );
      }
      const setUp = `rm -rf ${LOGS} && mkdir -p ${LOGS} && chmod 777 ${LOGS} && printf %s ${quote(prompt)} > ${LOGS}/instruction.md`;
      const ready = await sandbox.run(setUp, { timeoutSeconds: 120, user: "0", signal: session.signal });
      if (ready.exitCode !== 0) throw new SandboxError(`The agent could not be set up. ${ready.output}`.trim());
      if (upload) await sandbox.upload(upload, "/agent");

      const { timeout_sec: timeoutSeconds = DEFAULT_SECONDS, user } = task.manifest.agent;
      const paths = { TASTELOOP_INSTRUCTION: `${LOGS}/instruction.md`, TASTELOOP_TRAJECTORY: TRAJECTORY };
      const env: RunOptions["env"] = { ...passed, ...paths, TASTELOOP_ATTEMPT: id };
      const { exitCode, output } = await sandbox.run(command, { timeoutSeconds, user, env, signal: session.signal });
      const failed = (what: string): Ending => ({
        stop: "agent_failed",
        reason: `The external agent ${what}\n${clip(conceal(output), 400)}`.trim(),
      });

      const text = await sandbox.read(TRAJECTORY);
      if (text === null) return failed(`wrote nothing to $TASTELOOP_TRAJECTORY (exit ${exitCode ?? "by time-out"}).`);
      try {
        const { steps, model } = await read(conceal(text));
        Object.assign(session, { steps, model });
      } catch (error) {
        return failed(`wrote a trajectory that cannot be read: ${messageOf(error)}`);
      }
      if (exitCode === null) return { stop: "time_limit" };
      return exitCode === 0 ? { stop: "finished" } : failed(`exited with ${exitCode}.`);
    },
  };
}
