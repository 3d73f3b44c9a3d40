import { EnvHttpProxyAgent, request } from "undici";
import { NetworkError } from "./failure.ts";

/** The only headers of the SDKs that go out. They add others from the environment, credentials among them. */
const PASSED_ON = ["content-type", "accept", "anthropic-version"];

/** Node's own `fetch` gives up after five silent minutes, which a reasoning model can exceed. */
function dispatcherFor(env: NodeJS.ProcessEnv): EnvHttpProxyAgent {
  const read = (name: string): string => env[name] ?? env[name.toUpperCase()] ?? "";
  return new EnvHttpProxyAgent({
    headersTimeout: 0,
    bodyTimeout: 0,
    httpProxy: read("http_proxy"),
    httpsProxy: read("https_proxy"),
    noProxy: `localhost,127.0.0.1,[::1],${read("no_proxy")}`.replace(/.*,\*$/, "*"),
  });
}

/** The SDKs show an error's text only when it is under `error`. Compatible servers put it anywhere. */
function asErrorBody(text: string): string {
  return /^\s*\{.*"error"\s*:\s*\{/s.test(text) ? text : JSON.stringify({ error: { message: text } });
}

/**
 * A `fetch` for the providers' SDKs. It follows no redirect, so a key goes to one host only, and it reads the whole
 * body, so the SDK's time-out covers all of it.
 */
export function transport(credentials: Record<string, string>, env: NodeJS.ProcessEnv): typeof fetch {
  const dispatcher = dispatcherFor(env);
  return async (url, init): Promise<Response> => {
    const given = init?.headers instanceof Headers ? init.headers : new Headers(init?.headers);
    const headers: Record<string, string | undefined> = { "user-agent": "tasteloop", ...credentials };
    for (const name of PASSED_ON) headers[name] = given.get(name) ?? undefined;
    try {
      const options = { method: "POST", headers, body: String(init?.body), signal: init?.signal, dispatcher } as const;
      const answer = await request(String(url), options);
      const text = await answer.body.text();
      return responseOf(answer.statusCode, new Headers(answer.headers as Record<string, string>), text);
    } catch (error) {
      throw init?.signal?.aborted ? error : new NetworkError(error);
    }
  };
}

function responseOf(status: number, headers: Headers, text: string): Response {
  if (headers.get("content-type")?.includes("event-stream")) return new Response(text, { status, headers });
  const ok = status >= 200 && status < 300;
  // A real `Response` puts its body through a web stream, which costs more than the rest of the request.
  const plain: Partial<Response> = {
    ok,
    status,
    headers,
    text: async (): Promise<string> => (ok ? text : asErrorBody(text)),
    json: async (): Promise<unknown> => JSON.parse(text),
  };
  return plain as Response;
}
