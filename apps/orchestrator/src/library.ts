/** `tasteloop/eval`: evaluation and releases as values, with no database or project folder. */
export { type Fork, type Question, UserError } from "@tasteloop/core";
export * from "@tasteloop/eval";
export { downloadRelease, freezeRelease, type Release, readRelease, writeRelease } from "@tasteloop/formats/release";
export { hostedModel, type Model } from "@tasteloop/models";
export { localModel } from "@tasteloop/trainer";
