import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { client, type Outputs } from "../api.ts";
import { Download } from "../parts/download.tsx";
import { Badge, Text } from "../parts/layout.tsx";

type Run = Outputs["runs"]["steps"];
type Shown = Run["steps"][number];

function Action({ action }: { action: Shown["value"]["actions"][number] }): ReactNode {
  const exit = action.kind === "command" && action.exitCode;
  return (
    <div className="action">
      {action.kind === "command" && <Text>{`$ ${action.command}`}</Text>}
      {action.kind === "edit" && <Text>{`edit ${action.paths.join(", ")}\n${action.change}`}</Text>}
      {action.kind === "tool" && <Text>{`${action.name} ${action.input}`}</Text>}
      {action.output && <Text>{action.output}</Text>}
      {exit ? <Badge tone="bad">exit {exit}</Badge> : null}
    </div>
  );
}

function reveal(element: HTMLElement | null): void {
  // After the router has restored its own scroll position.
  requestAnimationFrame(() => element?.scrollIntoView());
}

interface Props {
  run: Run;
  step: Shown;
  chosen: boolean;
  /** What came before the step. */
  children: ReactNode;
}

export function Step({ run, step, chosen, children }: Props): ReactNode {
  const { number, clipped, value } = step;
  const whole = async (): Promise<string> =>
    JSON.stringify(await client.runs.wholeStep.query({ id: run.id, step: number }), null, 2);
  return (
    <li className={chosen ? "card warn" : "card"} ref={chosen ? reveal : undefined}>
      <div className="row">
        <Link to="." search={{ step: String(number) }} resetScroll={false} className="subtle">
          <b>Step {number}</b>
        </Link>
        {number < (run.branchStep ?? 0) && <Badge>shared with its parent</Badge>}
        {clipped && (
          <Download file={`step-${number}.json`} load={whole}>
            Shortened here. Download it whole
          </Download>
        )}
      </div>
      {children}
      {value.reasoning && (
        <details>
          <summary>Reasoning</summary>
          <Text prose>{value.reasoning}</Text>
        </details>
      )}
      {value.text && <Text prose>{value.text}</Text>}
      {[...value.actions.entries()].map(([place, action]) => (
        <Action key={place} action={action} />
      ))}
      {value.user && (
        <blockquote>
          <span className="quiet">User</span>
          <Text prose>{value.user}</Text>
        </blockquote>
      )}
    </li>
  );
}
