import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api } from "../api.ts";
import { count } from "../format.ts";
import { Badge, Card, Empty } from "../parts/layout.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { Table } from "../parts/table.tsx";

export function Team(): ReactNode {
  return (
    <Card title="Workers and queues">
      <Loaded query={useQuery(api.workers.overview.queryOptions())}>
        {({ workers, queues }) => (
          <>
            {(workers.length > 0 || queues.some(({ waiting, active }) => waiting + active > 0)) && (
              <Table
                label="Queues"
                rows={queues}
                columns={{
                  Queue: ({ role }) => role,
                  Waiting: ({ waiting }) => count(waiting),
                  Active: ({ active }) => count(active),
                  Workers: (queue) =>
                    queue.waiting > 0 && queue.workers === 0 ? <Badge tone="bad">none</Badge> : queue.workers,
                }}
              />
            )}
            {workers.length === 0 ? (
              <Empty>
                No workers. To share the work among hosts, run <code>tasteloop worker</code> on each, with one
                PostgreSQL.
              </Empty>
            ) : (
              <Table
                label="Workers"
                rows={workers}
                columns={{
                  Worker: ({ host, pid, draining }) => (
                    <>
                      {host} <span className="quiet">pid {pid}</span> {draining && <Badge tone="warn">draining</Badge>}
                    </>
                  ),
                  Roles: ({ roles }) => roles.join(", "),
                  Active: ({ active, concurrency }) => `${active} of ${concurrency}`,
                  Done: ({ done }) => count(done),
                }}
              />
            )}
          </>
        )}
      </Loaded>
    </Card>
  );
}
