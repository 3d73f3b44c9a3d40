import { clip } from "@tasteloop/core";
import { askLogits } from "./asking.ts";
import type { Forecast, Forecaster, Worked } from "./forecaster.ts";
import type { Library } from "./library.ts";
import { SMALL_FORECASTS, smallForecastPrompt } from "./prompts.ts";
import type { Named } from "./targets.ts";

const LINES = 2;
const LINE_CHARS = 300;
const PROFILE_CHARS = 3000;

/** The newest lines that name the target or, failing that, hold the rarest of its words that the person has used. */
function evidenceFor(library: Library, name: string): string {
  const named = library.search([name]);
  const words = named.length > 0 ? [] : (name.match(/\p{L}{4,}/gu) ?? []);
  const [related = []] = words
    .map((word) => library.search([word]))
    .filter((lines) => lines.length > 0)
    .sort((a, b) => a.length - b.length);
  const quoted = (lines: string[]): string =>
    lines.map((line) => clip(line.replace(/^- \S+ /, ""), LINE_CHARS)).join(" / ");
  if (named.length > 0) return `They wrote: ${quoted(named.slice(0, LINES))}`;
  return related.length > 0 ? `They never named it. On something else they wrote: ${quoted(related.slice(0, 1))}` : "";
}

/** A small model cannot drive a shell, so code runs the sandbox's search for it, and its logits are the probabilities. */
export async function smallForecasts(forecaster: Forecaster, targets: readonly Named[]): Promise<Worked<Forecast>> {
  const { library, guidance } = forecaster;
  const forecasts = targets.map(async ({ name }): Promise<Forecast> => {
    const evidence = library.profile ? clip(library.profile, PROFILE_CHARS) : evidenceFor(library, name);
    const probabilities = await askLogits(forecaster, smallForecastPrompt(guidance, evidence, name), SMALL_FORECASTS);
    return { probabilities, reason: evidence || "Nothing like it is in the archive." };
  });
  return { forecasts: await Promise.all(forecasts), log: "" };
}
