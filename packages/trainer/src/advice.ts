export * from "./advice/calibration.ts";
export * from "./advice/consult.ts";
export * from "./advice/notes.ts";
export { ADVICE_HEADER, ASK_PROMPT_VERSION, verdictText } from "./advice/prompts.ts";
export * from "./advice/verdict.ts";
export * from "./advice/weigh.ts";
