import { FatalModelError } from "./errors.ts";
import type { HostedSettings } from "./settings.ts";

export type Api = "chat" | "responses" | "messages";

export interface Address {
  api: Api;
  /** Holds no credentials or query, so it can be shown. */
  url: string;
  /** The provider's own service, as against a compatible server. */
  official: boolean;
  /** The variable that holds the key. Null when no key is sent. */
  keyEnv: string | null;
}

const PROVIDERS = {
  openai: { url: "https://api.openai.com/v1", urlEnv: "OPENAI_BASE_URL", keyEnv: "OPENAI_API_KEY" },
  anthropic: { url: "https://api.anthropic.com", urlEnv: "ANTHROPIC_BASE_URL", keyEnv: "ANTHROPIC_API_KEY" },
};

const ACCOUNT_OR_PROXY = /^(OPENAI_(ORG|PROJECT)_ID|(HTTPS?|NO)_PROXY)$/i;

/** What the client adds by itself, and users often paste. */
const ROUTES = { openai: /(\/chat\/completions|\/responses)?\/*$/, anthropic: /(\/v1(\/messages)?)?\/*$/ };

export function addressOf(settings: HostedSettings, env: NodeJS.ProcessEnv = process.env): Address {
  const provider = PROVIDERS[settings.provider];
  const given = settings.baseUrl ?? (env[provider.urlEnv]?.trim() || undefined);
  if (given && !(/^https?:/i.test(given) && URL.canParse(given))) {
    throw new FatalModelError("settings", `${provider.urlEnv} must be a URL that starts with http:// or https://.`);
  }
  const { origin, pathname } = new URL(given ?? provider.url);
  const official = origin === new URL(provider.url).origin;
  return {
    api: settings.provider === "anthropic" ? "messages" : (settings.api ?? (given ? "chat" : "responses")),
    url: origin + pathname.replace(ROUTES[settings.provider], ""),
    official,
    // A settings file may come from anyone: its baseUrl gets the provider's key only when it names that variable.
    keyEnv: settings.apiKeyEnv ?? (official || !settings.baseUrl ? provider.keyEnv : null),
  };
}

/** The part of `env` that bears on where this model is called, and as whom. */
export function variablesFor(settings: HostedSettings, env: NodeJS.ProcessEnv = process.env): NodeJS.ProcessEnv {
  const named = [PROVIDERS[settings.provider].urlEnv, addressOf(settings, env).keyEnv];
  const bears = (name: string): boolean => named.includes(name) || ACCOUNT_OR_PROXY.test(name);
  return Object.fromEntries(
    Object.keys(env)
      .filter(bears)
      .sort()
      .map((name) => [name, env[name]]),
  );
}

export function keyOf(name: string, { keyEnv }: Address, env: NodeJS.ProcessEnv): string | null {
  if (keyEnv === null) return null;
  const key = env[keyEnv]?.trim();
  if (key && /^[!-~]+$/.test(key)) return key;
  // A key pasted where the variable's name belongs must not be printed.
  const variable = /^[A-Z][A-Z\d_]*$|^[a-z_]+$/.test(keyEnv) ? keyEnv : "the variable that apiKeyEnv names";
  const fault = key ? "holds a space or a character that no key has" : "is not set";
  throw new FatalModelError("key", `Model "${name}" needs an API key, but ${variable} ${fault}. Set it and run again.`);
}
