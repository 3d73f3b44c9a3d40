import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api, type Outputs } from "../api.ts";
import { cost, count, isId, plural, short, sum } from "../format.ts";
import { Card, Empty } from "../parts/layout.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { Table } from "../parts/table.tsx";

const TALLIES = ["calls", "input", "cachedInput", "output", "usd", "unpricedTokens"] as const;

type Line = Outputs["overview"]["spend"]["byRole"][number];

/** Every student is a model of its own, so those of one role share a line. */
function linesOf(byRole: Line[]): Line[] {
  const groups = Map.groupBy(byRole, ({ role, model }) => `${role} ${isId(model) ? "" : model}`);
  return [...groups.values()].map((group) => {
    const first = group[0] as Line;
    const totals = TALLIES.map((key) => [key, sum(group.map((line) => line[key]))]);
    return {
      ...first,
      ...Object.fromEntries(totals),
      model: group.length > 1 ? plural(group.length, "student") : short(first.model),
    };
  });
}

export function SpendCard(): ReactNode {
  return (
    <Card title="Spend">
      <Loaded query={useQuery(api.overview.spend.queryOptions())}>
        {({ byRole }) =>
          byRole.length === 0 ? (
            <Empty>No model has been called yet.</Empty>
          ) : (
            <Table
              label="Spend by role and model"
              rows={linesOf(byRole)}
              columns={{
                Role: ({ role }) => role,
                Model: ({ model }) => model,
                Calls: ({ calls }) => count(calls),
                "Tokens in": ({ input }) => count(input),
                "Of them cached": ({ cachedInput }) => count(cachedInput),
                "Tokens out": ({ output }) => count(output),
                Cost: (line) => (line.usd === 0 && line.unpricedTokens > 0 ? "price unknown" : cost(line)),
              }}
            />
          )
        }
      </Loaded>
    </Card>
  );
}
