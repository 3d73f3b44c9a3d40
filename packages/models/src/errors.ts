import { UserError } from "@tasteloop/core";

export type FatalReason = "key" | "quota" | "model" | "settings" | "budget" | "unreachable";

/** No request to this model can succeed until the user acts. Stop, keep what is done, and score nothing from it. */
export class FatalModelError extends UserError {
  override readonly name: string = "FatalModelError";
  readonly reason: FatalReason;

  constructor(reason: FatalReason, message: string) {
    super(message);
    this.reason = reason;
  }
}

export type RequestReason = "context" | "refusal" | "rejected" | "timeout" | "server";

/** This one request failed, after any retries. Others can go on. */
export class RequestError extends Error {
  override readonly name: string = "RequestError";
  readonly reason: RequestReason;

  constructor(reason: RequestReason, message: string) {
    super(message);
    this.reason = reason;
  }
}

/** What to tell the user about a reply whose `stop` is `length`. */
export function cutOffMessage(model: { name: string }): string {
  return `The reply was cut off at its token limit. Raise models.${model.name}.maxTokens in tasteloop.yaml, or lower its reasoning.`;
}
