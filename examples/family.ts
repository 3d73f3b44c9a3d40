export interface Draw {
  /** What this task is about, which makes its instruction its own. */
  subject: string;
  /** Whether the files are such that the `common` command is the right one. */
  common: boolean;
  /** A whole number from `least` to `most`, the same each time the tasks are written. */
  pick(least: number, most: number): number;
}

export interface Variant {
  instruction: string;
  files: Record<string, string>;
  /** A first look, which shows the fact that decides between the commands. */
  look: string;
  /** The files make one of `common` and `rare` right and the other wrong. `never` is a near miss in either case. */
  commands: { common: string; rare: string; never: string };
  /** Prints the result. The verifier compares that with `expected`. */
  check: string;
  /** Worked out here, not by either command. */
  expected: string;
  /** What the verifier runs instead, where `check` goes through a file that the agent could change. */
  verify?: string;
}

export interface Family {
  name: string;
  domain: "engineering" | "research";
  /** A visible failure lets the agent recover, which makes a detour. A silent one makes a parallel fork. */
  fails: "visibly" | "silently";
  subjects: string[];
  build(draw: Draw): Variant;
}

export function lines(...rows: (string | number)[]): string {
  return `${rows.join("\n")}\n`;
}

export function times<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}
