import type { ReactNode } from "react";
import type { Outputs } from "../api.ts";
import { Badge } from "../parts/layout.tsx";

const TONES = { passed: "good", failed: "bad", scored: "plain", unscored: "warn" } as const;

export function Outcome({ outcome }: Pick<Outputs["runs"]["steps"], "outcome">): ReactNode {
  const text =
    outcome.status === "scored" ? `${outcome.metric} ${Number(outcome.value.toPrecision(5))}` : outcome.status;
  return <Badge tone={TONES[outcome.status]}>{text}</Badge>;
}
