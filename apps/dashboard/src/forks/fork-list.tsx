import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { api, client, type Inputs, type Outputs, SLOW } from "../api.ts";
import { count, facts, HORIZONS, LETTERS, words } from "../format.ts";
import { SearchBox, Select, Tabs } from "../parts/controls.tsx";
import { Download } from "../parts/download.tsx";
import { Badge, Empty, Page } from "../parts/layout.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { Pager, usePage } from "../parts/paging.tsx";
import { oneOf, useSearch } from "../parts/use-search.ts";
import { FunnelCard } from "./funnel.tsx";

type Filter = Inputs["forks"]["csv"];

const PAGE_SIZE = 20;
const STATUSES = ["accepted", "proposed", "dropped"] as const;
const METHODS = ["parallel", "detour"] as const;
const SPLITS = ["train", "dev", "test"] as const;

function Filters({ filter }: { filter: Filter }): ReactNode {
  const counts = useQuery(api.overview.counts.queryOptions()).data;
  const tabs = STATUSES.map((status) => [status, `${status} ${counts ? count(counts.forks[status]) : ""}`]);
  const select = (name: "method" | "split" | "horizon" | "reason", values: readonly string[]): ReactNode => {
    const options = Object.fromEntries([["", `Any ${name}`], ...values.map((value) => [value, words(value)])]);
    return <Select name={name} label={name} value={filter[name] ?? ""} options={options} />;
  };
  return (
    <>
      <div className="row">
        <Tabs name="status" label="Status" value={filter.status} options={Object.fromEntries(tabs)} clears="reason" />
        <SearchBox label="Search options and tasks" />
      </div>
      <div className="row">
        {select("method", METHODS)}
        {select("split", SPLITS)}
        {select("horizon", HORIZONS)}
        {filter.status === "dropped" && select("reason", counts?.drops.map(({ reason }) => reason) ?? [])}
        {filter.taskId && <Link to="/forks">One task only. Show all</Link>}
      </div>
    </>
  );
}

function Line({ fork }: { fork: Outputs["forks"]["list"]["forks"][number] }): ReactNode {
  const { id, task, method, split, horizon, dropReason, options } = fork;
  return (
    <li>
      <div className="row">
        <Link to="/forks/$id" params={{ id }}>
          {task}
        </Link>
        <span className="quiet">{facts(method, split, horizon && words(horizon))}</span>
        {dropReason && <Badge tone="warn">{words(dropReason)}</Badge>}
      </div>
      {LETTERS.map((letter, side) => (
        <p key={letter} className="option">
          <b>{letter}</b> {options[side]}
        </p>
      ))}
    </li>
  );
}

export function ForkList(): ReactNode {
  const [search] = useSearch();
  const filter: Filter = {
    status: oneOf(STATUSES, search.status) ?? "accepted",
    search: search.q,
    method: oneOf(METHODS, search.method),
    split: oneOf(SPLITS, search.split),
    horizon: oneOf(HORIZONS, search.horizon),
    reason: search.reason,
    taskId: search.task,
  };
  const narrowed = Object.values(filter).filter(Boolean).length > 1;
  const input = { ...filter, ...usePage(PAGE_SIZE) };
  const query = useQuery(
    api.forks.list.queryOptions(input, {
      ...((narrowed || input.offset > 0) && SLOW),
      placeholderData: keepPreviousData,
    }),
  );
  return (
    <Page
      title="Forks"
      actions={
        <Download file="forks.csv" load={() => client.forks.csv.query(filter)}>
          Export CSV
        </Download>
      }
    >
      <div className="columns wide-first">
        <div className="card">
          <Filters filter={filter} />
          <Loaded query={query}>
            {({ forks, partial }) => (
              <>
                {partial && (
                  <p className="quiet">
                    Over 1,000 forks match, and these are some of them. Add a word, or export them all.
                  </p>
                )}
                {forks.length + input.offset === 0 && narrowed && (
                  <Empty>
                    No {filter.status} fork matches.{filter.search && " Search takes whole words."}
                  </Empty>
                )}
                {forks.length + input.offset === 0 && !narrowed && (
                  <Empty>
                    No {filter.status} forks. <code>tasteloop mine</code> proposes them, and{" "}
                    <code>tasteloop judge</code> accepts or drops them.
                  </Empty>
                )}
                <ul className="lines" aria-label="Forks">
                  {forks.slice(0, PAGE_SIZE).map((fork) => (
                    <Line key={fork.id} fork={fork} />
                  ))}
                </ul>
                <Pager more={forks.length > PAGE_SIZE} />
              </>
            )}
          </Loaded>
        </div>
        <div className="stack">
          <FunnelCard detailed />
        </div>
      </div>
    </Page>
  );
}
