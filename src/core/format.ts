import { MiB } from "./units.js";

/** Stands for a figure that is unknown or has nothing to measure. */
export const UNKNOWN = "–";

type Figure = number | null | undefined;
type Range = readonly [number, number] | null | undefined;

const known = (value: Figure): value is number => typeof value === "number";

/** With thousands separated. `toLocaleString` would do it, after 20 ms of loading locale data. */
export function whole(value: number): string {
  return String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${whole(amount)} ${amount === 1 ? noun : plural}`;
}

export function fixed(value: Figure, decimals = 3): string {
  return known(value) ? value.toFixed(decimals).replace(/^-(?=[0.]+$)/, "") : UNKNOWN;
}

/** A share as points out of 100. It never rounds to none or all when it is not. */
export function points(share: number): string {
  let decimals = 1;
  const misleads = (): boolean =>
    [0, 1].some((end) => share !== end && Number(fixed(share * 100, decimals)) === end * 100);
  while (decimals < 4 && misleads()) decimals++;
  return fixed(share * 100, decimals);
}

export function percent(share: Figure): string {
  return known(share) ? `${points(share)}%` : UNKNOWN;
}

export function signedPoints(difference: number): string {
  return `${difference > 0 ? "+" : ""}${points(difference)}`;
}

/** "80.7% (73.6–86.2)" */
export function percentWithInterval(share: Figure, interval: Range): string {
  return known(share) && interval
    ? `${percent(share)} (${points(interval[0])}–${points(interval[1])})`
    : percent(share);
}

export function milliseconds(value: Figure): string {
  if (!known(value)) return UNKNOWN;
  return `${value >= 100 ? whole(value) : fixed(value, value >= 10 ? 1 : value >= 0.1 ? 2 : 3)} ms`;
}

export function dollars(value: Figure): string {
  if (!known(value)) return UNKNOWN;
  if (value === 0) return "$0";
  return `$${value.toFixed(Math.min(12, Math.max(2, 2 - Math.floor(Math.log10(value))))).replace(/(\.\d\d\d*?)0+$/, "$1")}`;
}

export function pValue(value: number): string {
  return value < 0.0001 ? "p < 0.0001" : `p = ${fixed(value, value < 0.1 ? 4 : 2)}`;
}

/** Users' text with its control characters shown, so that it cannot move the cursor or restyle a terminal. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (character) =>
    character === "\n" ? "\\n" : unicodeEscape(character),
  );
}

export function mebibytes(bytes: number): string {
  return `${bytes / MiB} MiB`;
}

/** "2027-01-31 09:00:05", in UTC. */
export function secondOf(time: string | number): string {
  return new Date(time).toISOString().slice(0, 19).replace("T", " ");
}

/** "2027-01-31 09:00 UTC" */
export function minuteOf(time: string | number): string {
  return `${secondOf(time).slice(0, 16)} UTC`;
}

/** A UTF-16 code unit as JSON escapes it. */
export function unicodeEscape(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
}
