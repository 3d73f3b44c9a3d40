import { redact } from "@tasteloop/core";
import type { Message, Model } from "./model.ts";

/** An agent sends its whole conversation at every step, so each message is cleaned only once. */
const cleaned = new WeakMap<Message, { from: string; text: string }>();

function clean(text: string): string {
  return redact(text).toWellFormed();
}

function cleanMessage(message: Message): Message {
  const known = cleaned.get(message);
  const text = known?.from === message.text ? known.text : clean(message.text);
  cleaned.set(message, { from: message.text, text });
  if (text === message.text) return message;
  if (!("cacheChars" in message)) return { ...message, text };
  return { ...message, text, cacheChars: clean(message.text.slice(0, message.cacheChars ?? 0)).length };
}

/** Keeps secrets, and the lone surrogates that providers reject, out of what a model is sent. */
export function redacted(model: Model): Model {
  const score = model.score?.bind(model);
  return {
    ...model,
    chat: (request) => model.chat({ ...request, messages: request.messages.map(cleanMessage) }),
    ...(score && { score: (request) => score({ ...request, messages: request.messages.map(cleanMessage) }) }),
  };
}
