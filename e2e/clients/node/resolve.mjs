// Reads a JSON list of { url, base } and prints where a browser goes for each: "" if it rejects the URL.
import { text } from "node:stream/consumers";

/** @param {{ url: string, base?: string }} reference */
function resolve({ url, base }) {
  try {
    return new URL(url, base).href;
  } catch {
    return "";
  }
}

console.log(JSON.stringify(JSON.parse(await text(process.stdin)).map(resolve)));
