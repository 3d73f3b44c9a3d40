import { dig, isFields, listAt, textAt } from "../fields.ts";
import { toolAction } from "./actions.ts";
import type { Transcript } from "./transcript.ts";

const MEDIA = /image|audio|video|document/;

/** The words of a message, whether it is a string or a list of parts. A picture leaves only a mark. */
export function textOf(content: unknown): string {
  if (typeof content === "string") return content;
  if (Array.isArray(content)) return content.map(textOf).filter(Boolean).join("\n");
  const medium = MEDIA.exec(textAt(content, "type") ?? "")?.[0];
  return medium ? `[${medium}]` : (textAt(content, "text") ?? "");
}

/** The reasoning and calls among an assistant's parts, as Anthropic and Inspect write them. */
export function addAssistantParts(transcript: Transcript, content: unknown): void {
  for (const part of listAt(content)) {
    const type = dig(part, "type");
    if (type === "thinking") transcript.think(textAt(part, "thinking"));
    if (type === "reasoning") transcript.think(textAt(part, dig(part, "redacted") ? "summary" : "reasoning"));
    if (type === "tool_use" || type === "server_tool_use") {
      const input = dig(part, "input") ?? dig(part, "arguments");
      transcript.call(toolAction(textAt(part, "name") ?? "tool", input), textAt(part, "id"));
      const result = textAt(part, "result");
      if (result) transcript.result(textAt(part, "id"), result);
    }
  }
}

/** The results among a user's parts, as Anthropic writes them. */
export function addResultParts(transcript: Transcript, content: unknown, clean: (text: string) => string): void {
  for (const part of listAt(content)) {
    if (!isFields(part) || part.type !== "tool_result") continue;
    transcript.result(
      textAt(part, "tool_use_id"),
      clean(textOf(part.content)),
      part.is_error === false ? 0 : undefined,
    );
  }
}

/** An item of OpenAI's Responses API, other than a user's message. */
export function addResponseItem(transcript: Transcript, item: unknown): void {
  const type = textAt(item, "type") ?? "";
  const id = textAt(item, "call_id");
  if (type.endsWith("_call_output")) {
    const output = dig(item, "output");
    transcript.result(id, textOf(isFields(output) ? output.content : output));
    transcript.endTurn();
  } else if (type.endsWith("_call")) {
    const input = dig(item, "arguments") ?? dig(item, "input") ?? dig(item, "action");
    transcript.call(toolAction(textAt(item, "name") ?? type.slice(0, -"_call".length), input), id);
  } else if (type === "reasoning") {
    transcript.think(textOf(dig(item, "content")) || textOf(dig(item, "summary")));
  } else if (type === "message" && dig(item, "role") === "assistant") {
    transcript.say(textOf(dig(item, "content")));
  }
}
