import { usageError } from "../../core/errors.js";
import { quoted } from "../../core/nearest.js";
import { DAY_MS } from "../../core/units.js";
import type { SummaryOptions } from "./types.js";

/** In milliseconds of Unix time. All are whole numbers, and so are safe to write into a query. */
export interface Period {
  readonly since?: number;
  readonly until?: number;
  readonly every?: number;
}

const UNIT_MS = { s: 1_000, m: 60_000, h: 3_600_000, d: DAY_MS };
const NAMED = new Map([
  ["minute", "1m"],
  ["hour", "1h"],
  ["day", "1d"],
]);
const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?$/;

export function periodOf(options: SummaryOptions): Period {
  const since = options.since === undefined ? undefined : timeOf(options.since, "--since");
  const until = options.until === undefined ? undefined : timeOf(options.until, "--until");
  if (since !== undefined && until !== undefined && since >= until) {
    throw usageError("--since", "it is not before --until.", "Give the earlier time as --since.");
  }
  const every = options.every === undefined ? undefined : lengthOf(NAMED.get(options.every) ?? options.every);
  if (options.every !== undefined && !every) {
    throw usageError("--every", `${quoted(options.every)} is not a length of time.`, "Write it as 30s, 15m, 1h or 1d.");
  }
  return { since, until, every };
}

function lengthOf(text: string): number | undefined {
  const [, amount, unit] = /^(\d{1,6})([smhd])$/.exec(text) ?? [];
  return unit ? Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS] : undefined;
}

/** Rewrites the spellings that leave no doubt: 2027/1/31, 31 Jan 2027 and January 31, 2027. */
function withIsoDate(text: string): string {
  const iso = (year: string, month: string, day: string): string => {
    const number = Number(month) || MONTHS.indexOf(month.slice(0, 3).toLowerCase()) + 1;
    return `${year}-${String(number).padStart(2, "0")}-${day.padStart(2, "0")}`;
  };
  return text
    .trim()
    .replace(/^(\d{4})[-/.](\d\d?)[-/.](\d\d?)/, (_, year, month, day) => iso(year, month, day))
    .replace(/^(\d\d?)[ -]([a-z]{3,9})[ -](\d{4})/i, (_, day, month, year) => iso(year, month, day))
    .replace(/^([a-z]{3,9}) (\d\d?),? (\d{4})/i, (_, month, day, year) => iso(year, month, day));
}

function timeOf(given: string | Date, place: string): number {
  const text = given instanceof Date ? (given.toJSON() ?? "") : given;
  const age = lengthOf(text);
  if (age !== undefined) return Date.now() - age;
  const [, day, clock = "00:00", zone = "Z"] = ISO_TIME.exec(withIsoDate(text)) ?? [];
  const time = Date.parse(`${day}T${clock}${zone}`);
  // Date.parse takes 30 February for a day in March.
  if (!Number.isNaN(time) && new Date(day!).toISOString().startsWith(day!)) return time;
  throw usageError(place, `${quoted(text)} is not a time.`, "Write it as 2027-01-31, 2027-01-31T09:00Z or 24h.");
}
