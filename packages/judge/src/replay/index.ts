export { effectOf } from "./effect.ts";
export { type Play, testFork } from "./sequential.ts";
export { VerifySettings } from "./settings.ts";
