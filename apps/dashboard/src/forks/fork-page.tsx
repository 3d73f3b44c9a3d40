import { useQuery } from "@tanstack/react-query";
import { useParams } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { api, type Outputs } from "../api.ts";
import { words } from "../format.ts";
import { Loaded } from "../loaded.tsx";

type Fork = Outputs["forks"]["get"];

const LETTERS = ["A", "B"];

function Option({ fork, side }: { fork: Fork; side: 0 | 1 }): ReactNode {
  const branch = fork.evidence?.branches[side];
  const verdict = side === fork.label ? "better" : "worse";
  return (
    <section className={verdict}>
      <h2>
        Option {LETTERS[side]}: {verdict}
      </h2>
      <p className="text">{fork.question.options[side]}</p>
      {branch && (
        <>
          <h3>What followed</h3>
          <pre>{branch.continuation}</pre>
          <p className="text">{branch.outcome}</p>
        </>
      )}
    </section>
  );
}

function Grounds({ fork: { evidence, votes, generator } }: { fork: Fork }): ReactNode {
  if (!evidence) return null;
  return (
    <section>
      <h2>Evidence</h2>
      <p className="text">{evidence.why}</p>
      <ul>
        {evidence.citations.map(({ role, step, quote }) => (
          <li key={role}>
            {role}, step {step}: <code>{quote}</code>
          </li>
        ))}
      </ul>
      <p className="quiet">
        Proposed by {generator?.model}, with prompt {generator?.promptVersion}.
      </p>
      {votes.length > 0 && (
        <table>
          <thead>
            <tr>
              {["Filter", "Judge", "Order", "Vote"].map((name) => (
                <th key={name}>{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {[...votes.entries()].map(([place, { filter, model, reversed, pick }]) => (
              <tr key={place}>
                <td>{filter}</td>
                <td>{model}</td>
                <td>{reversed ? "reversed" : "stored"}</td>
                <td>{typeof pick === "number" ? LETTERS[pick] : (pick ?? "no vote")}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </section>
  );
}

export function ForkPage(): ReactNode {
  const query = useQuery(api.forks.get.queryOptions(useParams({ from: "/forks/$id" })));
  return (
    <Loaded query={query}>
      {(fork) => (
        <>
          <h1>{fork.task.name}</h1>
          <p className="quiet">
            {[fork.status, fork.method, fork.task.domain, fork.split, fork.horizon && `horizon: ${words(fork.horizon)}`]
              .filter(Boolean)
              .join(" · ")}
          </p>
          {fork.drop && (
            <p className="problem">
              Dropped ({words(fork.drop.reason)}): {fork.drop.detail}
            </p>
          )}
          <section>
            <h2>Task</h2>
            <p className="text">{fork.question.query}</p>
            <h3>Steps before the fork</h3>
            <pre>{fork.question.prefix || "None."}</pre>
          </section>
          <div className="columns">
            <Option fork={fork} side={0} />
            <Option fork={fork} side={1} />
          </div>
          <Grounds fork={fork} />
        </>
      )}
    </Loaded>
  );
}
