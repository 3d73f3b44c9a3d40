export * from "./errors.ts";
export type * from "./model.ts";
export * from "./pick.ts";
export * from "./tokens.ts";
export * from "./usage.ts";
