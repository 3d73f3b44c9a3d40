import type { ReactNode } from "react";
import type { Outputs } from "../api.ts";
import { LETTERS, percent, short } from "../format.ts";
import { Text } from "../parts/layout.tsx";

/** What the agent asked the student before a step, and the answer. */
export function Consultation({ studentId, options, verdict }: Outputs["advice"]["consultations"][number]): ReactNode {
  const { choice, confidence, abstained } = verdict;
  const sure = confidence === null ? "" : `, ${percent(confidence)} sure`;
  return (
    <blockquote>
      <span className="quiet">
        Student {short(studentId)} {choice ? `advised ${choice}${sure}` : `abstained: ${abstained}`}
      </span>
      <Text prose>{options.map((option, side) => `${LETTERS[side]}. ${option}`).join("\n")}</Text>
    </blockquote>
  );
}
