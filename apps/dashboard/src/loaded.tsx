import type { ReactNode } from "react";

interface Props<T> {
  query: { data: T | undefined; error: { message: string } | null };
  children: (data: T) => ReactNode;
}

/** A query's data once it has any. When a refresh fails, the last data stays, under the cause. */
export function Loaded<T>({ query: { data, error }, children }: Props<T>): ReactNode {
  return (
    <>
      {error && (
        <p role="alert" className="problem">
          {error.message}
        </p>
      )}
      {data === undefined ? !error && <p className="quiet">Loading…</p> : children(data)}
    </>
  );
}
