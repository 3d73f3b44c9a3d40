import { defineConfig } from "vitest/config";

// The first run downloads PyTorch and a model.
export default defineConfig({ test: { root: import.meta.dirname, testTimeout: 1_800_000, fileParallelism: false } });
