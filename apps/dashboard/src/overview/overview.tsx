import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api } from "../api.ts";
import { ForkList } from "../forks/fork-list.tsx";
import { Loaded } from "../loaded.tsx";
import { Funnel } from "./funnel.tsx";
import { GrowthChart } from "./growth-chart.tsx";
import { RoundTable } from "./round-table.tsx";

export function Overview(): ReactNode {
  const status = useQuery(api.project.status.queryOptions());
  const rounds = useQuery(api.rounds.list.queryOptions());
  return (
    <>
      <h1>Overview</h1>
      <div className="columns wide-first">
        <section>
          <h2>Benchmark size and student accuracy</h2>
          <Loaded query={rounds}>
            {(list) =>
              list.length === 0 ? (
                <p className="quiet">
                  No round has run yet. Start one with <code>tasteloop run</code> or <code>tasteloop demo</code>.
                </p>
              ) : (
                <>
                  <GrowthChart rounds={list.filter((round) => round.benchmarkSize !== null)} />
                  <RoundTable rounds={list} />
                </>
              )
            }
          </Loaded>
        </section>
        <section>
          <h2>Mining funnel</h2>
          <Loaded query={status}>{(counts) => <Funnel status={counts} />}</Loaded>
        </section>
      </div>
      <ForkList />
    </>
  );
}
