// Follows clicks with graphql-ws. The argument is JSON: the subscription's filter, and the client's retryAttempts.
import { inspect } from "node:util";
import { createClient } from "graphql-ws";
import WebSocket from "ws";
import { clicksQuery, readyQuery, report, reportClick } from "./events.mjs";
import { authorization, socketUrl } from "./server.mjs";

const { filter, retryAttempts } = JSON.parse(process.argv[2]);

const client = createClient({
  url: socketUrl,
  webSocketImpl: WebSocket,
  connectionParams: { Authorization: authorization },
  retryAttempts,
  on: { closed: (event) => report("closed", { closeCode: Object(event).code }) },
});

/** @param {unknown} cause */
const end = (cause) => report("ended", { closeCode: Object(cause).code, cause: inspect(cause, { depth: 2 }) });

// After a reconnect the client sends this same object again, so keeping `after` current is all that resuming takes.
/** @type {{ filter: unknown, after?: string }} */
const variables = { filter };
client.subscribe(
  { query: clicksQuery, variables },
  { next: (result) => (variables.after = reportClick(result)), error: end, complete: () => end("completed") },
);
// A fault of the socket reaches the subscription too, which reports it.
client.subscribe({ query: readyQuery }, { next: () => report("ready"), error() {}, complete() {} });
