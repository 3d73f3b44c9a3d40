import { type ReactNode, useRef } from "react";
import { useSearch, wholeNumber } from "./use-search.ts";

/** The rows to ask for: one more than a page, which tells whether there is a next. */
export function usePage(size: number): { offset: number; limit: number } {
  return { offset: wholeNumber(useSearch()[0].page) * size, limit: size + 1 };
}

export function Pager({ more, pages }: { more: boolean; pages?: number }): ReactNode {
  const [search, setSearch] = useSearch();
  const row = useRef<HTMLDivElement>(null);
  const page = wholeNumber(search.page);
  const go = (to: number): void => {
    setSearch({ page: to > 0 ? String(to) : undefined });
    row.current?.parentElement?.scrollIntoView();
  };
  if (page === 0 && !more) return null;
  return (
    <div className="row" ref={row}>
      <button type="button" disabled={page === 0} onClick={() => go(page - 1)}>
        Previous
      </button>
      <span className="quiet">
        Page {page + 1}
        {pages && ` of ${pages}`}
      </span>
      <button type="button" disabled={!more} onClick={() => go(page + 1)}>
        Next
      </button>
    </div>
  );
}

/** One page of a list that is here whole. */
export function Paged<Row>({
  rows,
  size,
  children,
}: {
  rows: Row[];
  size: number;
  children(page: Row[]): ReactNode;
}): ReactNode {
  const { offset } = usePage(size);
  return (
    <>
      {children(rows.slice(offset, offset + size))}
      <Pager more={offset + size < rows.length} pages={Math.ceil(rows.length / size)} />
    </>
  );
}
