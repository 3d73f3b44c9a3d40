import { fsyncSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openStore } from "@tasteloop/store";
import { openRound } from "@tasteloop/store/rounds";
import { expect, it, vi } from "vitest";
import { scratchDir } from "../../../test/support/scratch.ts";

vi.mock("node:fs", async (original) => {
  const fs = await original<typeof import("node:fs")>();
  return { ...fs, fsyncSync: vi.fn(fs.fsyncSync) };
});

it("opens after a kill during its creation, and syncs a commit to disk", async () => {
  const dir = join(scratchDir(), "db");
  mkdirSync(`${dir}.new`);
  writeFileSync(join(`${dir}.new`, "PG_VERSION"), "half written");
  const store = await openStore({ dir });
  vi.mocked(fsyncSync).mockClear();
  await openRound(store.db);
  expect(fsyncSync).toHaveBeenCalled();
  await store.close();
});
