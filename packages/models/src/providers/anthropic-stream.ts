import type Anthropic from "@anthropic-ai/sdk";
import { toolCallOf } from "./provider.ts";

function extend(block: Anthropic.ContentBlock | undefined, delta: Anthropic.RawContentBlockDelta): void {
  if (block?.type === "text" && delta.type === "text_delta") block.text += delta.text;
  if (block?.type === "thinking" && delta.type === "thinking_delta") block.thinking += delta.thinking;
  if (block?.type === "thinking" && delta.type === "signature_delta") block.signature = delta.signature;
  if (block?.type === "tool_use" && delta.type === "input_json_delta") {
    block.input = (typeof block.input === "string" ? block.input : "") + delta.partial_json;
  }
}

/** Puts a streamed message together. */
export async function collect(events: AsyncIterable<Anthropic.RawMessageStreamEvent>): Promise<Anthropic.Message> {
  let message: Anthropic.Message | undefined;
  for await (const event of events) {
    if (event.type === "message_start") message = event.message;
    if (!message) continue;
    if (event.type === "content_block_start") message.content[event.index] = event.content_block;
    if (event.type === "content_block_delta") extend(message.content[event.index], event.delta);
    if (event.type === "message_delta") {
      message.stop_reason = event.delta.stop_reason;
      // These counts are totals so far, and null where they have not changed.
      Object.assign(
        message.usage,
        Object.fromEntries(Object.entries(event.usage).filter(([, count]) => count !== null)),
      );
    }
  }
  if (!message?.stop_reason) throw new Error("The reply's stream ended early");
  for (const block of message.content) {
    if (block.type === "tool_use") block.input = toolCallOf(block.id, block.name, block.input).args;
  }
  return message;
}
