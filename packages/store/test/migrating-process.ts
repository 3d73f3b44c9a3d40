import { migrate } from "../src/migrations.ts";
import { withStore } from "./contents.ts";
import { laterMigrations } from "./later-migration.ts";

const [location, ...statements] = process.argv.slice(2);
await withStore(JSON.parse(location), (db) => migrate(db, laterMigrations(...statements)));
