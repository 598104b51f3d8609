import { hash } from "node:crypto";
import { isRecord } from "../../core/json.js";

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.e+-]*/gi;

/**
 * DecisionMetrics' hash of the request on a line of its journal. It takes the line as text, since Python hashes 1.0
 * and 1 differently and `JSON.parse` cannot tell them apart.
 */
export function packetHash(line: string, type: unknown): string {
  // Each string, keys included, gains an "s", and each number becomes a string that starts with "n".
  const tagged = line.replace(STRING_OR_NUMBER, (token) => (token[0] === '"' ? `"s${token.slice(1)}` : `"n${token}"`));
  const { sstate, sinstructions, soptions, slevels, scriteria = null } = JSON.parse(tagged).srequest;
  const particular =
    type === "choice"
      ? { soptions: Object.entries(soptions) }
      : { stype: `s${type}`, ...(type === "score" ? { slevels } : { scriteria }) };
  return hash("sha256", sortedJson({ sstate, sinstructions, ...particular }));
}

function sortedJson(tagged: unknown): string {
  if (typeof tagged === "string") return tagged[0] === "n" ? tagged.slice(1) : JSON.stringify(tagged.slice(1));
  if (Array.isArray(tagged)) return `[${tagged.map(sortedJson).join()}]`;
  if (!isRecord(tagged)) return String(tagged);
  const keys = Object.keys(tagged).sort(byCodePoint);
  return `{${keys.map((key) => `${sortedJson(key)}:${sortedJson(tagged[key])}`).join()}}`;
}

/** The order in which Python sorts text. JavaScript's differs past U+FFFF. */
export function byCodePoint(a: string, b: string): number {
  return Buffer.compare(Buffer.from(a), Buffer.from(b));
}
