import type { ReactNode } from "react";
import type { Outputs } from "../api.ts";
import { count, words } from "../format.ts";

export function Funnel({ status }: { status: Outputs["project"]["status"] }): ReactNode {
  const { trajectories, forks, drops, tasks, rejections } = status;
  if (trajectories.total === 0) {
    return (
      <p className="quiet">
        No trajectories yet. Bring your own with <code>tasteloop import</code>, or run the loop.
      </p>
    );
  }
  const accepted = forks.accepted - forks.imported;
  const mined = accepted + forks.dropped + forks.proposed;
  const read = Object.values(rejections).reduce((sum, rejected) => sum + rejected, mined);
  const rows = [
    { name: "Runs and pairs read", value: read, kind: "neutral" },
    { name: "Forks proposed", value: mined, kind: "neutral" },
    ...drops.map((drop) => ({ name: `Dropped: ${words(drop.reason)}`, value: drop.count, kind: "dropped" })),
    { name: "Waiting for judges", value: forks.proposed, kind: "neutral" },
    { name: "Accepted", value: accepted, kind: "accepted" },
  ];
  return (
    <>
      <p className="quiet">
        {count(trajectories.total)} trajectories of {count(tasks)} tasks: {count(trajectories.passed)} passed,{" "}
        {count(trajectories.failed)} failed, {count(trajectories.scored)} scored, {count(trajectories.unscored)}{" "}
        unscored.
        {forks.imported > 0 && ` Imported questions, not counted below: ${count(forks.imported)}.`}
      </p>
      <ul className="funnel">
        {rows.map(({ name, value, kind }) => (
          <li key={name}>
            <span>{name}</span> <strong>{count(value)}</strong>
            <span className={`bar ${kind}`} style={{ width: percentOf(value, read) }} />
          </li>
        ))}
      </ul>
    </>
  );
}

function percentOf(value: number, whole: number): string {
  return `${(100 * value) / Math.max(whole, 1)}%`;
}
