import { fsyncSync } from "node:fs";
import { openRound } from "@tasteloop/store/rounds";
import { expect, it, vi } from "vitest";
import { testStore } from "../../../test/support/databases.ts";

vi.mock("node:fs", async (original) => {
  const fs = await original<typeof import("node:fs")>();
  return { ...fs, fsyncSync: vi.fn(fs.fsyncSync) };
});

it("syncs a commit to disk", async () => {
  const { db } = await testStore("PGlite");
  vi.mocked(fsyncSync).mockClear();
  await openRound(db);
  expect(fsyncSync).toHaveBeenCalled();
});
