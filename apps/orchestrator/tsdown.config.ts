import { defineConfig } from "tsdown";
import { notices } from "./tsdown.notices.ts";

/** These find WebAssembly or native files beside their own code, so the root package installs them. */
const UNBUNDLED = /^(@electric-sql\/pglite|just-bash|fs-native-extensions)/;

export default defineConfig({
  entry: ["src/cli.ts", "src/library.ts"],
  platform: "node",
  target: "node20",
  fixedExtension: false,
  dts: false,
  logLevel: "warn",
  plugins: [notices],
  deps: { alwaysBundle: (id: string): boolean => !UNBUNDLED.test(id), neverBundle: [UNBUNDLED], onlyBundle: false },
});
