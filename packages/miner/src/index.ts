export { type Bias, biasOf, type Cue } from "./bias.ts";
export { dropDuplicates } from "./duplicates.ts";
export { estimateReading, mineReading } from "./mine.ts";
export { likeliestFirst, type OpenTask, openTasks, type Planned, type Policy, planTask } from "./plan.ts";
export { packReadings, type Reading } from "./readings.ts";
export { wordingOf } from "./wording.ts";
