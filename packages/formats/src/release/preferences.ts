import { type Fork, otherSide } from "@tasteloop/core";
import type { SplitFork } from "./freeze.ts";

interface Turn {
  role: "user" | "assistant";
  content: string;
}

/** TRL's conversational preference format. */
export interface PreferencePair {
  id: string;
  task_id: string;
  prompt: Turn[];
  chosen: Turn[];
  rejected: Turn[];
}

function pairOf({ id, task, question: { query, prefix, options }, label }: Fork): PreferencePair {
  const content = `Task:\n${query}\n\nSteps so far:\n${prefix || "(none)"}\n\nWhat is your next step?`;
  return {
    id,
    task_id: task.name,
    prompt: [{ role: "user", content }],
    chosen: [{ role: "assistant", content: options[label] }],
    rejected: [{ role: "assistant", content: options[otherSide(label)] }],
  };
}

/** For training, so there is no way to ask for `dev`, `test` or another benchmark's questions. */
export function preferencePairs(questions: readonly SplitFork[]): PreferencePair[] {
  return questions.filter(({ split, published }) => split === "train" && !published).map(({ fork }) => pairOf(fork));
}
