// Follows clicks with subscriptions-transport-ws. The argument is JSON with the subscription's filter.
import { inspect } from "node:util";
import { SubscriptionClient } from "subscriptions-transport-ws";
import WebSocket from "ws";
import { clicksQuery, readyQuery, report, reportClick } from "./events.mjs";
import { authorization, socketUrl } from "./server.mjs";

const { filter } = JSON.parse(process.argv[2]);

/** @param {unknown} cause */
const end = (cause) => report("ended", { cause: inspect(cause) });

const client = new SubscriptionClient(
  socketUrl,
  { connectionParams: { Authorization: authorization }, connectionCallback: (refusal) => refusal && end(refusal) },
  WebSocket,
);
client.onDisconnected(() => report("closed"));
client
  .request({ query: clicksQuery, variables: { filter } })
  .subscribe({ next: reportClick, error: end, complete: () => end("completed") });
client.request({ query: readyQuery }).subscribe({ next: () => report("ready"), error: end });
