import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { bundledTasks } from "./bundled.ts";

const root = fileURLToPath(new URL("tasks", import.meta.url));
rmSync(root, { recursive: true, force: true });
for (const { name, files } of bundledTasks()) {
  for (const [path, text] of Object.entries(files)) {
    const file = join(root, name, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  }
}
