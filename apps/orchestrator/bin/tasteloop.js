#!/usr/bin/env node
import { existsSync } from "node:fs";

const bundle = new URL("../dist/cli.js", import.meta.url);
if (!existsSync(bundle)) {
  console.error(
    "Tasteloop is not built. In a clone, run `npm run setup`. From a git URL, install it again without --ignore-scripts.",
  );
  process.exit(1);
}
await import(bundle);
