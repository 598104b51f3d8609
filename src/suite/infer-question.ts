import { quoted } from "../core/nearest.js";
import { fold, numberOf, yesOrNo } from "../formats/records/values.js";
import { nameFinder, shown, type Written } from "./labels.js";
import type { LabelRules } from "./schema.js";

/** How often each label was written. */
export type LabelCounts = ReadonlyMap<Written, number>;

/** What was inferred and what looks wrong, in sentences. */
export interface Remarks {
  readonly assumptions: string[];
  readonly warnings: string[];
}

export function areYesOrNo(counts: LabelCounts): boolean {
  return counts.size > 0 && [...counts.keys()].every((label) => yesOrNo(String(label)) !== undefined);
}

/**
 * The options that labels imply, in an order that does not depend on the rows'. Labels that differ only in case or
 * spacing are one option, spelled the commonest way. `answers` add options, and never respell one.
 */
export function optionsOf(id: string, counts: LabelCounts, answers: Iterable<Written>, remarks: Remarks): string[] {
  const spellings = new Map<string, Map<string, number>>();
  const add = (label: Written, count: number): void => {
    const text = String(label).trim();
    const ways = spellings.get(fold(text)) ?? new Map<string, number>();
    spellings.set(fold(text), ways.set(text, (ways.get(text) ?? 0) + count));
  };
  const ranked = (): string[][] =>
    [...spellings.values()].map((ways) =>
      [...ways].sort((a, b) => b[1] - a[1] || compareText(b[0], a[0])).map(([way]) => way),
    );

  for (const [label, count] of counts) add(label, count);
  const merged = ranked().filter((ways) => ways.length > 1);
  if (merged.length > 0) {
    const example = merged.sort((a, b) => compareText(a[0]!, b[0]!))[0]!.slice(0, 3);
    remarks.warnings.push(
      `Labels of ${quoted(id)} that differ only in case or spacing count as one, such as ${example.map(shown).join(" and ")}. ` +
        "To keep them apart, list them in `criteria`.",
    );
  }
  const find = nameFinder(ranked().map(([way]) => way!));
  for (const answer of answers) if (find(answer) === undefined) add(answer, 1);
  return ranked()
    .map(([name]) => ({ name: name!, folded: fold(name!), number: numberOf(name) ?? Number.POSITIVE_INFINITY }))
    .sort((a, b) => a.number - b.number || compareText(a.folded, b.folded))
    .map(({ name }) => name);
}

/** A noul that names only one side takes the commonest other label for the other. Any third label is then an error. */
export function withBothSides(rules: LabelRules, counts: LabelCounts): LabelRules {
  const { yes_label, no_label } = rules;
  if ((yes_label === undefined) === (no_label === undefined)) return rules;
  const find = nameFinder([yes_label ?? no_label ?? []].flat());
  const namedSide = yes_label !== undefined;
  const others = [...counts].filter(([label]) => find(label) === undefined);
  // With `yes_label: 0`, the label 1 means no. With `yes_label: spam`, "yes" keeps its meaning.
  const reversed = [yes_label ?? no_label ?? []].flat().some((label) => yesOrNo(label) === !namedSide);
  const [other] = others
    .filter(([label]) => reversed || yesOrNo(String(label)) === undefined)
    .sort((a, b) => b[1] - a[1]);
  return other ? { ...rules, [namedSide ? "no_label" : "yes_label"]: String(other[0]) } : rules;
}

/** By code unit, so that the order is the same in every locale. */
function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
