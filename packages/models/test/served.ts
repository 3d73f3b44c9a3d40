import { onTestFinished } from "vitest";
import { type Handler, startEndpoint } from "../../../test/support/endpoint.ts";
import { type ChatRequest, hostedModel } from "../src/index.ts";
import type { HostedSettings } from "../src/settings.ts";

export const APIS = [
  { label: "chat", api: { provider: "openai" } },
  { label: "responses", api: { provider: "openai", api: "responses" } },
  { label: "messages", api: { provider: "anthropic" } },
] as const;

export function say(text: string, more: Partial<ChatRequest> = {}): ChatRequest {
  return { messages: [{ role: "user", text }], ...more };
}

/** A model named `fast` behind a scripted endpoint. */
export async function served(handler: Handler, given: object = {}) {
  const endpoint = await startEndpoint(handler);
  onTestFinished(() => endpoint.close());
  const settings = { provider: "openai", model: "m", baseUrl: endpoint.url, ...given } as HostedSettings;
  return { ...endpoint, settings, model: hostedModel("fast", settings) };
}
