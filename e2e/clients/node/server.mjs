// The server under test, as the Go tests name it in the environment.

export const httpUrl = `${process.env.WAYPOST_URL}/graphql`;
export const socketUrl = httpUrl.replace(/^http/, "ws");
export const authorization = `Bearer ${process.env.WAYPOST_API_KEY}`;

/**
 * `fetch` with the API key.
 * @param {string | URL | Request} url
 * @param {RequestInit} [init]
 */
export function fetchWithKey(url, init) {
  const headers = new Headers(init?.headers);
  headers.set("Authorization", authorization);
  return fetch(url, { ...init, headers });
}
