import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api } from "../api.ts";
import { cost, count } from "../format.ts";
import { Card, Empty } from "../parts/layout.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { Table } from "../parts/table.tsx";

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
              rows={byRole}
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
