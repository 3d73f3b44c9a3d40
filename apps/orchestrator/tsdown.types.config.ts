import { fileURLToPath } from "node:url";
import { defineConfig } from "tsdown";

const fromRoot = (path: string): string => fileURLToPath(new URL(`../../${path}`, import.meta.url));

export default defineConfig({
  entry: ["src/library.ts"],
  clean: false,
  fixedExtension: false,
  logLevel: "warn",
  tsconfig: fromRoot("tsconfig.library.json"),
  dts: { emitDtsOnly: true, tsgo: { path: fromRoot("node_modules/.bin/tsc") } },
  deps: { alwaysBundle: [/^@tasteloop\//], onlyBundle: false },
});
