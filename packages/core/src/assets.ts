import { fileURLToPath } from "node:url";

/**
 * The path of a file that ships with Tasteloop, given from the package's root.
 * This file and the bundle (`apps/orchestrator/dist`) are both three folders deep, so one rule serves both.
 */
export function assetPath(fromRoot: string): string {
  return fileURLToPath(new URL(`../../../${fromRoot}`, import.meta.url));
}
