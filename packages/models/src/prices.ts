import { calcPrice, findProvider } from "@pydantic/genai-prices";
import { addressOf } from "./address.ts";
import type { Usage } from "./model.ts";
import type { HostedSettings, ModelSettings, Price } from "./settings.ts";
import { NO_USAGE } from "./usage.ts";

/** What some usage costs, in US dollars. */
export type Pricing = (usage: Usage) => number;

const DEFAULT_CONTEXT = 100_000;

function listing(settings: HostedSettings, url: string, usage: Usage): ReturnType<typeof calcPrice> {
  // By URL, never by the model's name alone: the same name has another price on another host.
  const provider = findProvider({ providerApiUrl: url });
  if (!provider) return null;
  const tokens = {
    input_tokens: usage.input,
    cache_read_tokens: usage.cachedInput,
    cache_write_tokens: usage.cacheWrite ?? 0,
    output_tokens: usage.output,
  };
  const tier = settings.extraBody?.service_tier;
  const priceContext = typeof tier === "string" ? { service_tier: tier } : undefined;
  return calcPrice(tokens, settings.model, { providerId: provider.id, priceContext });
}

function costAt(price: Price, { input, cachedInput, cacheWrite = 0, output }: Usage): number {
  const plain = (input - cachedInput - cacheWrite) * price.input;
  const cached = cachedInput * (price.cachedInput ?? price.input) + cacheWrite * (price.cacheWrite ?? price.input);
  return (plain + cached + output * price.output) / 1e6;
}

/** From the user's `price`, else from the genai-prices list. Null when neither knows: no price is ever guessed. */
export function pricingOf(settings: ModelSettings, env?: NodeJS.ProcessEnv): Pricing | null {
  if (settings.provider === "local") return () => 0;
  const { price } = settings;
  if (price) return (usage) => costAt(price, usage);
  const { url } = addressOf(settings, env);
  // An entry that lists no price for tokens is not a free model.
  if (!listing(settings, url, { ...NO_USAGE, input: 1000, output: 1000 })?.total_price) return null;
  return (usage) => listing(settings, url, usage)?.total_price ?? 0;
}

/** Leaves room for the reply and for a tokenizer that counts more than ours, and stays under long-context prices. */
export function contextTokensOf(settings: HostedSettings, url: string): number {
  if (settings.contextTokens) return settings.contextTokens;
  const window = listing(settings, url, NO_USAGE)?.model.context_window;
  return window ? Math.min(Math.floor(window * 0.7), 200_000) : DEFAULT_CONTEXT;
}
