export * from "./freeze.ts";
export * from "./hub.ts";
export type { Manifest } from "./manifest.ts";
export * from "./preferences.ts";
export { isReleaseFolder, type Release, readQuestionParquet, readRelease } from "./read.ts";
export * from "./row.ts";
export { writeRelease } from "./write.ts";
