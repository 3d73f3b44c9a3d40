/** A statement takes at most 65,535 parameters, and PGlite half that, so long lists go in batches. */
export function* batches<T>(items: readonly T[], size = 500): Generator<T[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}
