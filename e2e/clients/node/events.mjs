// What the two subscribers share: the subscription, and the lines that they print for the Go tests.

export const clicksQuery = `subscription ($filter: ClickFilter, $after: String) {
  clicks(filter: $filter, after: $after) { cursor node { id link { code } } }
}`;

// The server takes a socket's messages in order, so an answer to this proves that the subscription before it is in place.
export const readyQuery = "{ __typename }";

/** @typedef {{ cursor: string, node: { id: string, link: { code: string } } }} ClickEdge */

/**
 * @param {"ready" | "click" | "closed" | "ended"} kind
 * @param {{ clickId?: string, linkCode?: string, closeCode?: number, cause?: string }} [details]
 */
export function report(kind, details) {
  console.log(JSON.stringify({ kind, ...details }));
}

/**
 * Reports a result of the subscription, and returns its cursor.
 * @param {{ data?: unknown, errors?: unknown }} result
 */
export function reportClick({ data, errors }) {
  if (errors) throw new Error(JSON.stringify(errors));
  const { cursor, node } = /** @type {{ clicks: ClickEdge }} */ (data).clicks;
  report("click", { clickId: node.id, linkCode: node.link.code });
  return cursor;
}

// Standard input ends when the test process does, however it dies.
process.stdin.on("end", () => process.exit()).resume();
