import { assetPath } from "@tasteloop/core";
import type { PgDatabase, PgQueryResultHKT } from "drizzle-orm/pg-core";

/** A database or a transaction, of either engine. */
export type Db = PgDatabase<PgQueryResultHKT>;

export type Unlock = () => Promise<void>;

export interface Store {
  db: Db;
  /** Takes a named lock that ends with this process, or gives null when it is held. */
  tryLock(name: string): Promise<Unlock | null>;
  /** Upkeep after a job, where no server does it. */
  tidy(): Promise<void>;
  close(): Promise<void>;
}

export const MIGRATIONS = { migrationsFolder: assetPath("packages/store/migrations") };
