import type { ReactNode } from "react";

interface Titled {
  title: string;
  note?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

export type Tone = "good" | "bad" | "warn" | "plain";

export function Page({ title, note, actions, children }: Titled): ReactNode {
  return (
    <>
      <title>{`${title} · Tasteloop`}</title>
      <div className="heading">
        <div>
          <h1>{title}</h1>
          {note && <div className="row quiet">{note}</div>}
        </div>
        {actions}
      </div>
      {children}
    </>
  );
}

export function Card({ title, note, actions, children, tone = "plain" }: Titled & { tone?: Tone }): ReactNode {
  return (
    <section className={`card ${tone}`}>
      <div className="heading">
        <h2>{title}</h2>
        {actions}
      </div>
      {children}
      {note && <p className="quiet">{note}</p>}
    </section>
  );
}

/** Says what to do next. */
export function Empty({ children }: { children: ReactNode }): ReactNode {
  return <p className="empty">{children}</p>;
}

export function Problem({ error }: { error: { message: string } | null }): ReactNode {
  return (
    error && (
      <p role="alert" className="problem">
        {error.message}
      </p>
    )
  );
}

export function Stat({ name, value, note }: { name: string; value: string; note?: string }): ReactNode {
  return (
    <dl className="card stat">
      <dt>{name}</dt>
      <dd>{value}</dd>
      {note && <dd className="quiet">{note}</dd>}
    </dl>
  );
}

export function Badge({ tone = "plain", children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return <span className={`badge ${tone}`}>{children}</span>;
}

/** Outside text, in a box that scrolls when it is long. */
export function Text({ children, prose }: { children: string; prose?: boolean }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a box that scrolls must be reachable by keyboard
    <pre tabIndex={0} className={prose ? "prose" : undefined}>
      {children.replaceAll("\0", "␀")}
    </pre>
  );
}
