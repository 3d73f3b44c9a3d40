const KEY = "tasteloop-token";

/** Takes the token out of a sign-in link, so that the address is safe to share. */
export function takeTokenFromLink(): boolean {
  const token = /^#token=([\w-]+)$/.exec(location.hash)?.[1];
  if (!token) return false;
  localStorage.setItem(KEY, token);
  history.replaceState(history.state, "", location.pathname + location.search);
  return true;
}

/** Reloads, so that nothing fetched for one person stays for the next. */
export function switchToken(token: string | null): void {
  if (token) localStorage.setItem(KEY, token);
  else localStorage.removeItem(KEY);
  location.reload();
}

export const SIGNED_OUT = "Sign in with a token.";

/** `fetch` as the person signed in. A token that is refused is forgotten. */
export async function send(url: RequestInfo | URL, init: RequestInit = {}): Promise<Response> {
  const token = localStorage.getItem(KEY);
  const headers = new Headers(init.headers);
  if (token) headers.set("authorization", `Bearer ${token}`);
  const response = await fetch(url, { ...init, headers }).catch((cause: unknown) => {
    throw new Error("The server does not answer. Is `tasteloop serve` still running?", { cause });
  });
  if (response.status === 401 && token) switchToken(null);
  if (!response.ok) throw new Error(await response.text());
  return response;
}
