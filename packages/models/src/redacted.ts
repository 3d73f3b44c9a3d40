import { redact } from "@tasteloop/core";
import type { Message, Model } from "./model.ts";

type Cleaned = { text: string; cacheChars?: number };

const RECENT_OPENINGS = 64;

/** An agent sends its whole conversation at every step, so each message is cleaned only once. */
const messages = new WeakMap<Message, { from: string; cleaned: Cleaned }>();
/** Likewise an opening that several requests share, such as both orders of a question. */
const openings = new Map<string, string>();

function clean(text: string): string {
  return redact(text).toWellFormed();
}

function cleanOpening(opening: string): string {
  const text = openings.get(opening) ?? clean(opening);
  openings.set(opening, text);
  if (openings.size > RECENT_OPENINGS) openings.delete(openings.keys().next().value ?? "");
  return text;
}

function cleanText({ text, cacheChars }: Cleaned): Cleaned {
  if (!cacheChars) return { text: clean(text) };
  const opening = text.slice(0, cacheChars);
  const head = cleanOpening(opening);
  // Only a private key runs across a line break, so elsewhere the two sides of one can be cleaned apart.
  const apart = (opening.endsWith("\n") || text[cacheChars] === "\n") && !text.includes("PRIVATE KEY");
  return { text: apart ? head + clean(text.slice(cacheChars)) : clean(text), cacheChars: head.length };
}

function cleanMessage(message: Message): Message {
  const known = messages.get(message);
  const cleaned = known?.from === message.text ? known.cleaned : cleanText(message);
  messages.set(message, { from: message.text, cleaned });
  return { ...message, ...cleaned };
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
