import type { Usage } from "./model.ts";

export const NO_USAGE: Readonly<Usage> = { input: 0, cachedInput: 0, output: 0, reasoning: 0 };

export function addUsage(a: Usage, b: Usage): Usage {
  const cacheWrite = (a.cacheWrite ?? 0) + (b.cacheWrite ?? 0);
  return {
    input: a.input + b.input,
    cachedInput: a.cachedInput + b.cachedInput,
    output: a.output + b.output,
    reasoning: a.reasoning + b.reasoning,
    ...(cacheWrite > 0 && { cacheWrite }),
  };
}
