export interface ToolCall {
  id: string;
  name: string;
  args: Record<string, unknown>;
}

export interface AssistantMessage {
  role: "assistant";
  text: string;
  toolCalls?: ToolCall[];
  reasoning?: string;
  /** JSON that the provider needs back unchanged after a tool call, such as signed reasoning. */
  echo?: unknown;
}

export type Message =
  /** `cache` marks the end of an opening that later requests repeat, for providers that must be told. */
  | { role: "system" | "user"; text: string; cache?: boolean }
  | AssistantMessage
  | { role: "tool"; callId: string; text: string };

export interface Tool {
  name: string;
  description: string;
  /** JSON Schema. */
  parameters: Record<string, unknown>;
}

export interface Usage {
  /** All input tokens, cached ones included. */
  input: number;
  cachedInput: number;
  /** All output tokens, reasoning included. */
  output: number;
  reasoning: number;
}

export interface ChatRequest {
  messages: Message[];
  tools?: Tool[];
  maxTokens?: number;
  temperature?: number;
  /** Tells apart requests that are alike but want their own sample. Part of the cache key; seeds a local model. */
  sample?: string;
  signal?: AbortSignal;
}

export interface Reply {
  message: AssistantMessage;
  stop: "end" | "tools" | "length";
  usage: Usage;
}

export interface ScoreRequest {
  messages: Message[];
  /** Text that the reply is made to start with, such as `ANSWER:`. */
  lead: string;
  /** Each is scored as the text that follows the lead. */
  choices: string[];
  signal?: AbortSignal;
}

export interface Scores {
  /** For each choice, its summed log-probability and its length in tokens. */
  choices: { logProb: number; tokens: number }[];
  usage: Usage;
}

export interface Model {
  /** Shown to users and stored as provenance. */
  name: string;
  /** Changes whenever replies could: with the model, its adapter, its endpoint or its settings. */
  key: string;
  /** The most input tokens that one request should hold. */
  contextTokens: number;
  callsTools: boolean;
  chat(request: ChatRequest): Promise<Reply>;
  /** Reads a choice from logits. Stages prefer it to free text where a model offers it, as small local ones do. */
  score?(request: ScoreRequest): Promise<Scores>;
}
