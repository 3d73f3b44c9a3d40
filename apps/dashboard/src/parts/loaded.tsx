import type { ReactNode } from "react";
import { Problem } from "./layout.tsx";

interface Query {
  data: unknown;
  error: { message: string } | null;
}

type Data<Q extends Query> = Exclude<Q["data"], undefined>;

/** A query's data once it has any. When a refresh fails, the last data stays, under the cause. */
export function Loaded<Q extends Query>({
  query: { data, error },
  children,
}: {
  query: Q;
  children(data: Data<Q>): ReactNode;
}): ReactNode {
  return (
    <>
      <Problem error={error} />
      {data === undefined ? !error && <p className="quiet loading">Loading…</p> : children(data as Data<Q>)}
    </>
  );
}
