import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api, type Outputs, SLOW } from "../api.ts";
import { Card, Empty, Page, Text } from "../parts/layout.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { Table } from "../parts/table.tsx";
import { Needs } from "../session.tsx";
import { Labelling } from "./labelling.tsx";
import { Plots } from "./plots.tsx";

type Result = Outputs["forecast"]["scores"]["results"][number];

function figure({ scores }: Result, name: keyof Result["scores"]["intervals"]): string {
  const fixed = (value: number): string => value.toFixed(2).replace("-0.00", "0.00");
  const [value, interval] = [scores[name], scores.intervals[name]];
  return value === null ? "undefined" : `${fixed(value)} (${interval?.map(fixed).join(" to ")})`;
}

function Picker({
  label,
  names,
  value,
  onPick,
}: {
  label: string;
  names: string[];
  value: number;
  onPick(place: number): void;
}): ReactNode {
  return (
    <select
      aria-label={label}
      value={value}
      style={{ maxWidth: "60vw" }}
      onChange={(event) => onPick(Number(event.target.value))}
    >
      {[...names.entries()].map(([place, name]) => (
        <option key={place} value={place}>
          {name}
        </option>
      ))}
    </select>
  );
}

function Scores({ results, trials }: Outputs["forecast"]["scores"]): ReactNode {
  const [place, setPlace] = useState(results.findLastIndex(({ study, prompt }) => study === "archive" && prompt));
  const names = results.map(({ study, model, prompt, calibrated }) =>
    [study, model, prompt, calibrated && "calibrated"].filter(Boolean).join(", "),
  );
  const shown = results[place];
  return (
    <>
      <Card
        title="Scores"
        note="On the test part, with 95% intervals. The constant and mentions baselines use no language model."
      >
        <Table
          label="Scores"
          rows={results}
          columns={{
            Study: (row) => row.study,
            Model: (row) => row.model,
            Prompt: (row) => row.prompt,
            Calibrated: (row) => (row.calibrated ? "yes" : "no"),
            Targets: (row) => row.scores.rows,
            "Brier skill": (row) => figure(row, "brierSkill"),
            Accuracy: (row) => figure(row, "accuracy"),
            "Weighted AUROC": (row) => figure(row, "weightedAuroc"),
          }}
        />
      </Card>
      <Card
        title="Endorsing against the rest"
        actions={<Picker label="Forecaster" names={names} value={place} onPick={setPlace} />}
      >
        {shown && <Plots curves={shown.curves} />}
      </Card>
      <Card
        title="Coaching"
        note="A rewrite is kept when its Brier score is lower on a part that the coach did not see."
      >
        <Table
          label="Prompts"
          rows={trials}
          columns={{
            Model: (row) => row.model,
            Prompt: (row) => row.version,
            Brier: (row) => row.brier?.toFixed(3) ?? "no valid forecast",
            Kept: (row) => (row.kept ? "yes" : "no"),
            Guidance: (row) => row.guidance && <Text prose>{row.guidance}</Text>,
          }}
        />
      </Card>
    </>
  );
}

function TestSet({ setId, person, cutoff }: Outputs["forecast"]["runs"][number]): ReactNode {
  const scores = useQuery(api.forecast.scores.queryOptions({ setId }, SLOW));
  return (
    <>
      <Loaded query={scores}>{(data) => <Scores {...data} />}</Loaded>
      <Card title="Human baseline" note="Your line joins the scores once you have labelled the whole sample.">
        <Needs least="reviewer">
          <Labelling setId={setId} person={person} cutoff={cutoff} onDone={scores.refetch} />
        </Needs>
      </Card>
    </>
  );
}

export function ForecastPage(): ReactNode {
  const runs = useQuery(api.forecast.runs.queryOptions());
  const [place, setPlace] = useState(0);
  const sets = [...new Map(runs.data?.map((run) => [run.setId, run])).values()];
  const set = sets[place] ?? sets[0];
  const names = sets.map(({ person, cutoff }) => `@${person}, from ${cutoff}`);
  return (
    <Page title="Forecast" actions={set && <Picker label="Test set" names={names} value={place} onPick={setPlace} />}>
      <Loaded query={runs}>
        {() =>
          set ? (
            <TestSet key={set.setId} {...set} />
          ) : (
            <Empty>
              No forecast yet. Try <code>tasteloop forecast demo</code>.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}
