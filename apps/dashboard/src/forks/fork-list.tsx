import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Link, useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { api } from "../api.ts";
import { words } from "../format.ts";
import { Loaded } from "../loaded.tsx";

const STATUSES = ["accepted", "proposed", "dropped"] as const;
const PAGE_SIZE = 10;

interface ListSearch {
  status?: (typeof STATUSES)[number];
  page?: number;
}

export function parseListSearch({ status, page }: Record<string, unknown>): ListSearch {
  return {
    status: STATUSES.find((known) => known === status),
    page: Number.isSafeInteger(page) && Number(page) > 0 ? Number(page) : undefined,
  };
}

export function ForkList(): ReactNode {
  const { status = "accepted", page = 0 } = useSearch({ from: "/" });
  const input = { status, offset: page * PAGE_SIZE, limit: PAGE_SIZE + 1 };
  const query = useQuery(api.forks.list.queryOptions(input, { placeholderData: keepPreviousData }));
  const pageLink = (to: number, text: string): ReactNode => (
    <Link to="/" search={{ status, page: to }} resetScroll={false}>
      {text}
    </Link>
  );
  return (
    <section>
      <h2>Forks</h2>
      <nav aria-label="Fork status" className="tabs">
        {STATUSES.map((name) => (
          <Link key={name} to="/" search={{ status: name }} resetScroll={false} data-chosen={name === status}>
            {name}
          </Link>
        ))}
      </nav>
      <Loaded query={query}>
        {(forks) => (
          <>
            {forks.length === 0 && <p className="quiet">No {status} forks.</p>}
            <ul className="forks">
              {forks.slice(0, PAGE_SIZE).map(({ id, task, method, split, options, dropReason }) => (
                <li key={id}>
                  <Link to="/forks/$id" params={{ id }}>
                    {task}
                  </Link>{" "}
                  <span className="quiet">
                    {[method, split, dropReason && words(dropReason)].filter(Boolean).join(" · ")}
                  </span>
                  <p>A: {options[0]}</p>
                  <p>B: {options[1]}</p>
                </li>
              ))}
            </ul>
            <nav aria-label="Pages" className="tabs">
              {page > 0 && pageLink(page - 1, "Newer")}
              {forks.length > PAGE_SIZE && pageLink(page + 1, "Older")}
            </nav>
          </>
        )}
      </Loaded>
    </section>
  );
}
