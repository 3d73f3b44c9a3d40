export { isRewording, relate, sizeOf } from "./compare.ts";
export { recordsOf } from "./files/records.ts";
export type { Imported } from "./imported.ts";
export { type FindRuns, matchOutcomes, runFinder } from "./outcomes/match.ts";
export { readOutcomes } from "./outcomes/read.ts";
export { laterOutcome } from "./outcomes/scores.ts";
export type { Skipped } from "./problems.ts";
export type { Found, ReadOptions } from "./read-file.ts";
export { readPath } from "./read-path.ts";
