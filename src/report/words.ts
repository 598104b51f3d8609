import { count, dollars, printable, whole } from "../core/format.js";
import type { RunResults } from "../run/results.js";

/** "a, b and c", or "a, b and 7 more" past `most`. */
export function listed(items: readonly string[], most = 6): string {
  const shown = items.length > most ? [...items.slice(0, most - 1), `${whole(items.length - most + 1)} more`] : items;
  return shown.length < 2 ? (shown[0] ?? "") : `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}`;
}

/** For a label, kind or id in a table. */
export const LONGEST_NAME = 80;

export function clipped(text: string, longest: number): string {
  const characters = [...text.slice(0, 2 * longest + 2)];
  return characters.length > longest ? `${characters.slice(0, longest - 1).join("")}…` : text;
}

/** A name short enough for a chart. It loses its middle, since models often differ only at the end. */
export function shortName(name: string, longest = 22): string {
  const characters = [...printable(name)];
  if (characters.length <= longest) return characters.join("");
  const tail = Math.floor(longest / 2) - 1;
  return `${characters.slice(0, longest - tail - 1).join("")}…${characters.slice(-tail).join("")}`;
}

/** A run stores an evaluator's hand-off as a refusal, which to a reader it is not. */
export function failureName({ kind, code }: { readonly kind: string; readonly code?: string }): string {
  return code === "handed_off" ? "handed off" : kind;
}

/** With enough decimals that a probability short of 1 does not read as 1. */
export function probabilityText(probability: number): string {
  const nines = probability < 1 ? Math.ceil(-Math.log10(1 - probability)) : 0;
  return probability.toFixed(Math.min(12, Math.max(4, nines + 1))).replace(/(\.\d\d\d*?)0+$/, "$1");
}

/** A promise's figure, rounded in the direction that keeps the promise true. */
export function boundPercent(share: number, round: (value: number) => number): string {
  return plainPercent(round(Number((share * 10_000).toFixed(6))) / 10_000);
}

/** "5%" and "2.5%": a target or a tick, which needs no trailing zeros. */
export function plainPercent(share: number): string {
  return `${Number((share * 100).toFixed(3))}%`;
}

export function spentWords({ spent_usd, unpriced_calls }: RunResults): string {
  if (unpriced_calls === 0) return dollars(spent_usd);
  return spent_usd > 0
    ? `${dollars(spent_usd)}, and an unknown amount for ${count(unpriced_calls, "more call")}`
    : "unknown";
}
