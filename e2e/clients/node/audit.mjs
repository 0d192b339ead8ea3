// Runs the GraphQL-over-HTTP audits and prints their results.
import { auditServer } from "graphql-http";
import { fetchWithKey, httpUrl } from "./server.mjs";

const results = await auditServer({ url: httpUrl, fetchFn: fetchWithKey });
console.log(JSON.stringify(results, ["id", "name", "status", "reason"]));
