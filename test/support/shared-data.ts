import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { assetPath } from "@tasteloop/core";
import { lacks } from "./needs.ts";
import { scratchDir } from "./scratch.ts";

/** Other people's real agent logs, kept beside the checkout because of their licences. */
export const SHARED_DATA = assetPath("../shared/data");

export const noSharedData = lacks("../shared/data", existsSync(SHARED_DATA));

/** Unpacks `<name>.tar.xz` for one test and gives its folder. */
export function unpack(name: string) {
  const dir = scratchDir();
  execFileSync("tar", ["-xJf", join(SHARED_DATA, `${name}.tar.xz`), "-C", dir]);
  return join(dir, name);
}
