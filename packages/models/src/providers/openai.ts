import type { ChatOpenAIFields } from "@langchain/openai";
import type { Message } from "../model.ts";
import { transport } from "../transport.ts";
import { CLIENT_OPTIONS, type Connection, partsOf } from "./provider.ts";

/** From this generation on, an opening is cached only up to a marked point. Earlier models reject the mark. */
const TAKES_BREAKPOINTS = /^gpt-(5\.([6-9]|\d\d)|[6-9])/;

export function clientFields({ settings, address, key, env, timeoutMs }: Connection): ChatOpenAIFields {
  const account = address.official ? accountHeaders(env) : {};
  const fetch = transport(key ? { authorization: `Bearer ${key}`, ...account } : {}, env);
  const configuration = { baseURL: address.url, fetch, logLevel: "off" } as const;
  return { ...CLIENT_OPTIONS, model: settings.model, timeout: timeoutMs, configuration };
}

function accountHeaders(env: NodeJS.ProcessEnv): Record<string, string> {
  const { OPENAI_ORG_ID: organization, OPENAI_PROJECT_ID: project } = env;
  return {
    ...(organization && { "openai-organization": organization }),
    ...(project && { "openai-project": project }),
  };
}

export function contentOf<Type extends string>(
  message: Extract<Message, { role: "system" | "user" }>,
  type: Type,
  { settings, address }: Connection,
): string | { type: Type; text: string }[] {
  if (!address.official || !TAKES_BREAKPOINTS.test(settings.model)) return message.text;
  return partsOf(message).map(({ text, endsOpening }) => ({
    type,
    text,
    ...(endsOpening && { prompt_cache_breakpoint: { mode: "explicit" } }),
  }));
}
