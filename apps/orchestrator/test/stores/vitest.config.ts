import { defineConfig } from "vitest/config";

/** make.ts is no test, but it uses the tests' helpers, which need Vitest. */
export default defineConfig({ test: { dir: import.meta.dirname, include: ["make.ts"], testTimeout: 900_000 } });
