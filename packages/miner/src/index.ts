export { type OpenTask, openTasks, overturnedPairs } from "./backlog.ts";
export { type Bias, biasOf, type Cue } from "./bias.ts";
export { dropDuplicates } from "./duplicates.ts";
export { estimateReading, mineReading } from "./mine.ts";
export { likeliestFirst, type Planned, planTask } from "./plan.ts";
export { packReadings, type Reading } from "./readings.ts";
export { wordingOf } from "./wording.ts";
