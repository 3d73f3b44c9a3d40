import type { Outcome, Step } from "@tasteloop/core";

/** One attempt as a reader finds it: not yet redacted, and without an id. */
export interface Run {
  /** What its suite calls the task. Without one, the task is named after its text. */
  name?: string | null;
  /** `engineering` unless given. */
  domain?: string;
  instruction: string;
  /** What the agent was told, when the instruction holds more than it could see. */
  query?: string;
  steps: Step[];
  /**
   * What the log holds, from its first step on, that no other attempt shares: a reply's id or a timestamp.
   * It lets a log that has grown be known again. Rows that never grow give their steps.
   */
  mark?: unknown;
  /** What its harness calls this attempt, such as a trial's name, an epoch or a session's id. */
  attempt?: string | null;
  model?: string | null;
  settings?: string | null;
  stop?: string | null;
  outcome?: Outcome;
  /** A subagent's run does not share the outcome of the run that started it. */
  subagent?: boolean;
}

export interface Source {
  path: string;
  /** The score that the user chose, for logs that have several. */
  metric?: string | undefined;
  /** The JSON in a file beside the log. Undefined when it is absent, or damaged, which is reported. */
  neighbour(path: string): unknown;
}

/** Gathers the records of one file. */
export interface LogReader {
  add(record: unknown): void;
  finish(): Run[];
}

interface Recognisable {
  name: string;
  /** A record is a JSON file, a line of JSONL, an item of a JSON list, or a parquet row. */
  recognises(record: Record<string, unknown>): boolean;
}

/** A format in which each record holds whole runs. */
export interface RecordFormat extends Recognisable {
  read(record: unknown, source: Source): Run[];
}

/** A format in which one run is spread over the records of a file. */
export interface LogFormat extends Recognisable {
  open(source: Source): LogReader;
}

export type Format = RecordFormat | LogFormat;
