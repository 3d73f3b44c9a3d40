import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { api, type Outputs, SLOW, STILL } from "../api.ts";
import { plural } from "../format.ts";
import { Card, Empty, Page, Text } from "../parts/layout.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { useId } from "../parts/use-search.ts";
import { Outcome } from "./outcome.tsx";

type Node = Outputs["experiments"]["tree"][number];

interface TreeProps {
  byParent: Map<string | null, Node[]>;
  parent: string | null;
  longest: number;
}

function Tree({ byParent, parent, longest }: TreeProps): ReactNode {
  const width = (steps: number): string => `${(100 * steps) / longest}%`;
  return (
    <ul className="tree">
      {byParent.get(parent)?.map(({ id, branchStep, stepCount, outcome, round }) => (
        <li key={id}>
          <div className="run">
            <div className="row">
              <Link to="/trajectories/$id" params={{ id }}>
                {branchStep === null ? "Run" : "Branch"} {id.slice(0, 8)}
              </Link>
              <Outcome outcome={outcome} />
              <span className="quiet">
                {[
                  branchStep !== null && `from step ${branchStep}`,
                  plural(stepCount, "step"),
                  round && `round ${round}`,
                ]
                  .filter(Boolean)
                  .join(" · ")}
              </span>
            </div>
            <div className={`lane ${outcome.status}`}>
              <span className="shared" style={{ width: width(branchStep ?? 0) }} />
              <span style={{ width: width(stepCount - (branchStep ?? 0)) }} />
            </div>
          </div>
          {byParent.has(id) && <Tree byParent={byParent} parent={id} longest={longest} />}
        </li>
      ))}
    </ul>
  );
}

export function TaskPage(): ReactNode {
  const id = useId();
  const tree = useQuery(api.experiments.tree.queryOptions({ taskId: id }, SLOW));
  return (
    <Loaded query={useQuery(api.runs.task.queryOptions({ id }, STILL))}>
      {({ name, domain, split, instruction }) => (
        <Page
          title={name}
          note={
            <>
              {domain} · {split}{" "}
              <Link to="/forks" search={{ task: id }}>
                Forks of this task
              </Link>
            </>
          }
        >
          <Card title="Instruction">
            <Text prose>{instruction}</Text>
          </Card>
          <Card
            title="Runs and their branches"
            note="A bar is as long as its run. The dotted part is the steps that a branch shares with its parent."
          >
            <Loaded query={tree}>
              {(nodes) =>
                nodes.length === 0 ? (
                  <Empty>No run of this task is stored.</Empty>
                ) : (
                  <Tree
                    byParent={Map.groupBy(nodes, ({ parentId }) => parentId)}
                    parent={null}
                    longest={Math.max(1, ...nodes.map(({ stepCount }) => stepCount))}
                  />
                )
              }
            </Loaded>
          </Card>
        </Page>
      )}
    </Loaded>
  );
}
