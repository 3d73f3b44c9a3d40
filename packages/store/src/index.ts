export type { Db, Store, Unlock } from "./database.ts";
export * from "./open.ts";
