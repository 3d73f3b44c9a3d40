import type { Trained } from "./train.ts";

/** What the teacher's filters did, as in "Kept 5 of 8 forks (2 too short, 1 wrong answer)." */
export function describeFunnel({ kept, forks, dropped }: Pick<Trained, "kept" | "forks" | "dropped">): string {
  const flaws = Object.entries(dropped).map(([flaw, count]) => `${count} ${flaw.replace("_", " ")}`);
  return `Kept ${kept} of ${forks} forks${flaws.length > 0 ? ` (${flaws.join(", ")})` : ""}.`;
}
