import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api, queryClient, STILL } from "../api.ts";
import { percent } from "../format.ts";
import { Problem } from "../parts/layout.tsx";
import { Loaded } from "../parts/loaded.tsx";

interface Props {
  setId: string;
  person: string;
  cutoff: string;
}

const ANSWERS = { endorsing: "Endorses", disendorsing: "Disendorses", neutral: "Neither" };

export function Labelling({ setId, person, cutoff }: Props): ReactNode {
  const [sure, setSure] = useState(0.8);
  const asking = api.forecast.question.queryOptions({ setId }, STILL);
  const question = useQuery(asking);
  const guess = useMutation(
    api.forecast.guess.mutationOptions({
      onSuccess: (question) => void queryClient.setQueryData(asking.queryKey, question),
      // The scores change only with the last answer.
      onSettled: (question) => (question?.next ? undefined : queryClient.invalidateQueries()),
    }),
  );
  const answer = (item: number, label: string): void => {
    const rest = (1 - sure) / 2;
    guess.mutate({ setId, item, probabilities: { endorsing: rest, disendorsing: rest, neutral: rest, [label]: sure } });
  };
  return (
    <Loaded query={question}>
      {({ done, total, next }) =>
        next ? (
          <>
            <p>
              {`${done + 1} of ${total}. What does @${person} say of `}
              <strong>{next.name}</strong>
              {`${next.kind ? ` (${next.kind})` : ""} in the month from ${cutoff}? About one target in five is theirs.`}
            </p>
            <div className="row">
              {Object.entries(ANSWERS).map(([label, name]) => (
                <button key={label} type="button" disabled={guess.isPending} onClick={() => answer(next.item, label)}>
                  {name}
                </button>
              ))}
              <input
                aria-label="How sure"
                type="range"
                min={0.4}
                max={1}
                step={0.05}
                value={sure}
                onChange={(event) => setSure(Number(event.target.value))}
              />
              {`${percent(sure)} sure`}
            </div>
            <Problem error={guess.error} />
          </>
        ) : (
          <p>{`All ${total} targets are labelled.`}</p>
        )
      }
    </Loaded>
  );
}
