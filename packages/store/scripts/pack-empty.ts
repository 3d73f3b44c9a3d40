import { chmod, mkdir, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { entriesIn, writeArchive } from "../src/archive.ts";
import { initialise, TEMPLATE } from "../src/embedded/create.ts";

const dir = await mkdtemp(join(tmpdir(), "tasteloop-empty-"));
try {
  await initialise(dir);
  await mkdir(dirname(TEMPLATE), { recursive: true });
  await writeArchive(TEMPLATE, entriesIn(dir), 6);
  // One user may install Tasteloop for others.
  await chmod(TEMPLATE, 0o644);
} finally {
  await rm(dir, { recursive: true });
}
