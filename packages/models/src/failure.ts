import { clip, messageOf, redact } from "@tasteloop/core";

/** Codes with which a request fails before any of it has left. */
const NOT_SENT = /REFUSED|NOTFOUND|EAI_|UNREACH|CONNECT_TIMEOUT|CERT|SSL|TLS|UNABLE_TO_/;

/** The model behind a gateway that gave up may have gone on working. */
const GATEWAY_TIMEOUTS = [504, 524];

export class NetworkError extends Error {
  readonly code: string;

  // The SDKs drop the cause of any error whose text mentions a time-out, so the code stays out of the message.
  constructor(error: unknown) {
    super("The connection failed");
    this.code = (error as { code?: string }).code ?? messageOf(error);
  }
}

export type FailureKind =
  | ("key" | "quota" | "model")
  | ("context" | "refusal" | "rejected" | "forbidden")
  | ("throttled" | "server" | "offline" | "timeout");

export interface Failure {
  kind: FailureKind;
  /** The endpoint's own words, less any secret. */
  detail: string;
  /** True when the provider may have done, and charged for, work that we never saw. */
  maybeBilled: boolean;
  retryAfterMs?: number;
}

interface SdkError {
  name?: string;
  status?: number;
  headers?: Headers;
  error?: { message?: unknown; error?: { message?: unknown } };
  cause?: unknown;
}

// A per-minute limit may mention quota and billing too, so only these say that the money has run out.
const OUT_OF_MONEY =
  /insufficient[_ ](quota|balance|credits)|billing_(error|hard_limit|not_active)|credit.balance|spend(ing)?.limit|specified .*usage limits/i;
const OVER_QUOTA = /exceeded your current quota/i;
const PER_MINUTE = /per.?minute|retry in \d/i;
const BAD_KEY = /api.key.(is.)?(not valid|invalid)|invalid.api.key|incorrect api key/i;
const NO_SUCH_MODEL =
  /model_not_found|invalid model|not a valid model|model.{0,120}(does not exist|not exist|not found)/i;
const TOO_LONG =
  /context.(length|window|size|limit)|(prompt|input) is too long|too many tokens|tokens exceed|request too large/i;
const REFUSED = /content.(filter|policy|management)|invalid_prompt|usage policy/i;

function kindOf(status: number, text: string): FailureKind {
  if (status >= 500) return status === 529 || /overloaded/i.test(text) ? "throttled" : "server";
  if (status === 402 || OUT_OF_MONEY.test(text) || (OVER_QUOTA.test(text) && !PER_MINUTE.test(text))) return "quota";
  // OpenAI answers 429 to one request that is larger than a whole minute's allowance: waiting cannot help it.
  if (status === 429) return /request too large/i.test(text) ? "context" : "throttled";
  if (status === 408 || status === 409) return "server";
  if (status < 400 || status === 404 || status === 405 || NO_SUCH_MODEL.test(text)) return "model";
  if (status === 401 || BAD_KEY.test(text)) return "key";
  if (status === 413 || TOO_LONG.test(text)) return "context";
  if (REFUSED.test(text)) return "refusal";
  // A 403 is as often a firewall that dislikes one prompt as a key without access.
  return status === 403 ? "forbidden" : "rejected";
}

function retryAfterOf(headers: Headers | undefined): number | undefined {
  const [exact, plain] = [headers?.get("retry-after-ms"), headers?.get("retry-after")];
  const waits = [Number(exact ?? Number.NaN), Number(plain ?? Number.NaN) * 1000, Date.parse(plain ?? "") - Date.now()];
  return waits.find((wait) => wait >= 0);
}

function causesOf(error: unknown): SdkError[] {
  return error instanceof Error ? [error, ...causesOf(error.cause)] : [];
}

/** Says what an error from LangChain or an SDK means for the run. */
export function failureOf(error: unknown, key: string | null): Failure {
  const shown = (text: string): string => {
    // Local servers take placeholder keys such as `x`, whose masking would only garble the message.
    const masked = key && key.length >= 6 ? text.replaceAll(key, "[REDACTED]") : text;
    return clip(redact(masked), 600)
      .replace(/[\s\p{Cc}]+/gu, " ")
      .trim();
  };
  const causes = causesOf(error);
  const network = causes.find((cause) => cause instanceof NetworkError);
  if (network) {
    const sent = !NOT_SENT.test(network.code);
    return { kind: sent ? "server" : "offline", detail: shown(network.code), maybeBilled: sent };
  }
  const http = causes.find((cause) => cause.status !== undefined);
  if (http?.status !== undefined) {
    const said = http.error?.error?.message ?? http.error?.message ?? JSON.stringify(http.error ?? "");
    return {
      kind: kindOf(http.status, JSON.stringify(http.error ?? "").slice(0, 4000)),
      detail: shown(`${http.status} ${String(said)}`),
      maybeBilled: GATEWAY_TIMEOUTS.includes(http.status),
      retryAfterMs: retryAfterOf(http.headers),
    };
  }
  const detail = shown(messageOf(error));
  if (/^Request timed out/.test(detail)) return { kind: "timeout", detail, maybeBilled: true };
  // What is left began as a 200: a broken stream, an error in the body, or something that is not a reply at all.
  const throttled = /overloaded|rate.limit/i.test(detail);
  return { kind: throttled ? "throttled" : "server", detail, maybeBilled: !throttled };
}
