import { defineConfig } from "tsdown";

export default defineConfig({
  entry: ["src/cli.ts"],
  platform: "node",
  target: "node20",
  fixedExtension: false,
  dts: false,
  logLevel: "warn",
  deps: {
    alwaysBundle: (id: string): boolean => !/^(@electric-sql\/pglite|just-bash|fs-native-extensions)/.test(id),
    // These find WebAssembly or native files beside their own code.
    neverBundle: [/^@electric-sql\/pglite/, /^just-bash/, "fs-native-extensions"],
    onlyBundle: false,
  },
});
