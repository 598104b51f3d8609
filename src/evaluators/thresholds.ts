import type { Answer, NoulAnswer } from "../core/answer.js";
import { usageError } from "../core/errors.js";
import { isRecord, own } from "../core/json.js";
import { quoted, suggest } from "../core/nearest.js";
import type { Doubt, FieldName } from "./evaluator.js";
import type { Field } from "./view.js";

/** One number for every field, or a number for each field that is named. */
export type ByField<Value> = number | { readonly [Name in FieldName<Value>]?: number };

export type Thresholds = readonly (readonly [field: string, threshold: number])[];

function thresholdsOf(
  place: string,
  given: unknown,
  names: readonly string[],
  range: { readonly holds: (value: number) => boolean; readonly text: string },
): Thresholds {
  if (given === undefined) return [];
  if (names.length === 0) throw usageError(place, "the verdict has no field that it applies to.", "Leave it out.");
  const byName = isRecord(given) ? given : Object.fromEntries(names.map((name) => [name, given]));
  checkFieldNames(place, Object.keys(byName), names);
  return names
    .filter((name) => own(byName, name) !== undefined)
    .map((name) => {
      const value = byName[name];
      if (typeof value === "number" && range.holds(value)) return [name, value];
      throw usageError(place, `${String(value)} is out of range.`, `Give a number ${range.text}.`);
    });
}

export function checkFieldNames(place: string, given: readonly string[], names: readonly string[]): void {
  const stray = given.find((name) => !names.includes(name));
  if (stray !== undefined) throw usageError(place, `it cannot apply to ${quoted(stray)}.`, suggest(stray, names));
}

/** A fraction is a probability itself and has none of being right, so a rule over every field could never pass. */
export function refuseFractions(place: string, fields: readonly Field[], remedy: string): void {
  const fraction = fields.find(({ kind }) => kind === "fraction");
  if (fraction) {
    throw usageError(place, `${quoted(fraction.name)} is a fraction, which has no probability of being right.`, remedy);
  }
}

export function ratedNames(fields: readonly Field[]): string[] {
  return fields.filter(({ kind }) => kind !== "fraction").map(({ name }) => name);
}

export function minimumsOf(given: unknown, fields: readonly Field[]): Thresholds {
  if (typeof given === "number")
    refuseFractions("minProbability", fields, "Give a minimum for each other field, by name.");
  const holds = (value: number): boolean => value >= 0 && value <= 1;
  return thresholdsOf("minProbability", given, ratedNames(fields), { holds, text: "from 0 to 1" });
}

export function booleanThresholdsOf(given: unknown, fields: readonly Field[]): Thresholds {
  const names = fields.filter(({ kind }) => kind === "boolean").map(({ name }) => name);
  const holds = (value: number): boolean => value > 0 && value < 1;
  return thresholdsOf("booleanThreshold", given, names, { holds, text: "strictly between 0 and 1" });
}

/** The field that falls furthest short of its minimum. One with no probability falls short of any. */
export function shortfall(minimums: Thresholds, probabilities: object): Doubt | undefined {
  let worst: { field: string; probability: number; minimum: number } | undefined;
  for (const [field, minimum] of minimums) {
    const probability = own(probabilities as Record<string, number | null>, field) ?? null;
    if (probability === null) return noProbability(field);
    if (minimum - probability > (worst ? worst.minimum - worst.probability : 0))
      worst = { field, probability, minimum };
  }
  return (
    worst && {
      reason: "low_probability",
      field: worst.field,
      message: belowText(worst.field, worst.probability, worst.minimum),
    }
  );
}

export function noProbability(field: string): Doubt {
  return { reason: "no_probability", field, message: `${quoted(field)} has no probability to hold to a threshold.` };
}

/** With as many decimals as it takes to show that the one is below the other. */
export function belowText(field: string, probability: number, minimum: number): string {
  let decimals = 2;
  while (decimals < 12 && probability.toFixed(decimals) === minimum.toFixed(decimals)) decimals++;
  const shown = (value: number): number => Number(value.toFixed(decimals));
  return `The probability of ${quoted(field)} is ${shown(probability)}, below ${shown(minimum)}.`;
}

/** A yes or no with this value, and with that value's probability, which may be under one half. */
export function answering<A extends Answer>(answer: A, value: boolean): A {
  if (answer.value === value) return answer;
  const { probabilities } = answer as NoulAnswer;
  return { ...answer, value, probability: probabilities?.[`${value}`] ?? null };
}
