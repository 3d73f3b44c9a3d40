import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { api, SLOW } from "../api.ts";
import { count, NONE } from "../format.ts";
import { SearchBox } from "../parts/controls.tsx";
import { Empty, Page } from "../parts/layout.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { Pager, usePage } from "../parts/paging.tsx";
import { Table } from "../parts/table.tsx";
import { useSearch } from "../parts/use-search.ts";

const PAGE_SIZE = 30;

export function TaskList(): ReactNode {
  const search = useSearch()[0].q;
  const page = usePage(PAGE_SIZE);
  const query = useQuery(
    api.runs.tasks.queryOptions({ search, ...page }, { ...SLOW, placeholderData: keepPreviousData }),
  );
  return (
    <Page title="Trajectories">
      <div className="card">
        <div className="row">
          <SearchBox label="Search task names" />
        </div>
        <Loaded query={query}>
          {(tasks) => (
            <>
              {tasks.length + page.offset === 0 && search && <Empty>No task's name contains that.</Empty>}
              {tasks.length + page.offset === 0 && !search && (
                <Empty>
                  No tasks yet. Bring runs with <code>tasteloop import</code>, or make them with{" "}
                  <code>tasteloop rollout</code>.
                </Empty>
              )}
              {tasks.length > 0 && (
                <Table
                  label="Tasks"
                  rows={tasks.slice(0, PAGE_SIZE)}
                  columns={{
                    Task: ({ id, name }) => (
                      <Link to="/trajectories/tasks/$id" params={{ id }}>
                        {name}
                      </Link>
                    ),
                    Runs: ({ runs }) => count(runs),
                    "Passed, without branches": ({ passed, failed }) =>
                      passed + failed === 0 ? (
                        NONE
                      ) : (
                        <span className="unbroken">
                          <progress aria-hidden="true" className="small" value={passed} max={passed + failed} />{" "}
                          {count(passed)} of {count(passed + failed)}
                        </span>
                      ),
                    Domain: ({ domain }) => domain,
                    Split: ({ split }) => split,
                  }}
                />
              )}
              <Pager more={tasks.length > PAGE_SIZE} />
            </>
          )}
        </Loaded>
      </div>
    </Page>
  );
}
