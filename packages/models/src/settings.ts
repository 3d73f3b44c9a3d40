import { z } from "zod";

const count = z.int().positive();
const dollars = z.number().nonnegative();

/** US dollars per million tokens. */
export const Price = z.strictObject({
  input: dollars,
  output: dollars,
  cachedInput: dollars.optional(),
  cacheWrite: dollars.optional(),
});
export type Price = z.infer<typeof Price>;

const shared = {
  model: z.string().trim().min(1),
  /** The most requests at once. Fewer are sent while the endpoint pushes back. */
  concurrency: count.optional(),
  /** The most output tokens in a reply, reasoning included. */
  maxTokens: count.optional(),
  contextTokens: count.optional(),
  temperature: z.number().min(0).max(2).optional(),
};

const hosted = {
  ...shared,
  baseUrl: z.url({ protocol: /^https?$/, error: "must be a URL such as http://127.0.0.1:8000/v1" }).optional(),
  apiKeyEnv: z
    .string()
    .regex(/^[A-Za-z_]\w*$/, "must be the name of an environment variable, such as OPENAI_API_KEY, not the key itself")
    .optional(),
  reasoning: z.enum(["none", "minimal", "low", "medium", "high", "xhigh", "max"]).optional(),
  /** False for a model that cannot call tools: the agent then uses fenced blocks. */
  tools: z.boolean().optional(),
  timeoutSeconds: z.number().positive().max(86_400).optional(),
  price: Price.optional(),
  /** Added to every request body as it is, for settings that only one server knows. */
  extraBody: z.record(z.string(), z.json()).optional(),
};

export const OpenAiSettings = z.strictObject({
  provider: z.literal("openai"),
  ...hosted,
  api: z.enum(["chat", "responses"]).optional(),
  /** Read choices from log-probabilities, on a server that can continue a reply, as vLLM can. */
  logits: z.boolean().optional(),
  /** The server also holds the students of this base model, each under its id. */
  servesStudents: z.boolean().optional(),
});
export type OpenAiSettings = z.infer<typeof OpenAiSettings>;

export const AnthropicSettings = z.strictObject({
  provider: z.literal("anthropic"),
  ...hosted,
  /** A fixed number of thinking tokens, for models that predate `reasoning`. */
  thinkingTokens: z.int().min(1024).optional(),
});
export type AnthropicSettings = z.infer<typeof AnthropicSettings>;

export const LocalSettings = z.strictObject({ provider: z.literal("local"), ...shared });
export type LocalSettings = z.infer<typeof LocalSettings>;

/** One entry of `models:` in tasteloop.yaml. */
export const ModelSettings = z.discriminatedUnion("provider", [OpenAiSettings, AnthropicSettings, LocalSettings], {
  error: "must be openai (also for any compatible URL), anthropic or local",
});
export type ModelSettings = z.infer<typeof ModelSettings>;
export type HostedSettings = OpenAiSettings | AnthropicSettings;

/** `budget:` in tasteloop.yaml. Both caps count all that the project has spent, in every process. */
export const BudgetSettings = z.strictObject({
  usd: dollars.default(25),
  /** Bounds the models whose price is unknown. Even a loopback URL may be a proxy for a paid one. */
  unpricedTokens: z.int().nonnegative().default(20_000_000),
});
export type BudgetSettings = z.infer<typeof BudgetSettings>;
