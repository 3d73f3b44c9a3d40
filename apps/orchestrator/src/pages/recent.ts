import type { Context } from "../router/trpc.ts";

const MOST_ENTRIES = 100;
const FRESH_MS = 1500;
const USABLE_MS = 10_000;
/** A slow tally rests this many times as long as it took, so that polling takes little of the database. */
const REST = 30;

interface Entry {
  value: Promise<unknown>;
  at: number;
  took?: number;
  renewing?: boolean;
}

const caches = new WeakMap<Context["store"], Map<string, Entry>>();

function cacheOf({ store }: Context): Map<string, Entry> {
  const cache = caches.get(store) ?? new Map<string, Entry>();
  caches.set(store, cache);
  return cache;
}

/** For a value that its key fixes for good. */
export function kept<T>(ctx: Context, key: string, load: () => Promise<T>): Promise<T> {
  const cache = cacheOf(ctx);
  const entry = cache.get(key) ?? { value: load(), at: Date.now() };
  cache.delete(key);
  cache.set(key, entry);
  entry.value.catch(() => cache.delete(key));
  if (cache.size > MOST_ENTRIES) cache.delete(cache.keys().next().value ?? key);
  return entry.value as Promise<T>;
}

/** For a tally of whole tables. All pages that poll share one, and get the last while the next is counted. */
export function recent<T>(ctx: Context, key: string, load: () => Promise<T>): Promise<T> {
  const cache = cacheOf(ctx);
  const entry = cache.get(key);
  const age = Date.now() - (entry?.at ?? 0);
  if (age > USABLE_MS) cache.delete(key);
  else if (entry && age > Math.max(FRESH_MS, Math.min(REST * (entry.took ?? 0), USABLE_MS / 2)) && !entry.renewing) {
    entry.renewing = true;
    const [value, at] = [load(), Date.now()];
    ctx.hold(value.then(() => cache.set(key, { value, at, took: Date.now() - at })));
  }
  return kept(ctx, key, load);
}
