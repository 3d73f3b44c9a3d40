import type { Row } from "../row.ts";
import { rateLimits } from "./limits.ts";
import { overhead } from "./overhead.ts";

export async function run(): Promise<Row[]> {
  return [...(await overhead()), ...(await rateLimits())];
}
