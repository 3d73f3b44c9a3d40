import type { Model } from "./model.ts";

const DEFAULT_CONCURRENCY = 16;

/** How much work to keep going. A model limits itself, and must find a request waiting whenever a place comes free. */
export function widthFor({ concurrency = DEFAULT_CONCURRENCY }: Pick<Model, "concurrency">): number {
  return 2 * concurrency;
}
