import { fold } from "../core/fold.js";
import { groupBy } from "../core/group.js";
import { quoted } from "../core/nearest.js";
import { isMissingMark, numberOf, yesOrNo } from "../formats/records/values.js";
import { fitsNoOption, nameFinder, shown, type Written } from "./labels.js";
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
  const totals = new Map<string, number>();
  for (const [label, count] of counts) {
    if (fitsNoOption(label)) continue;
    const text = String(label).trim();
    totals.set(text, (totals.get(text) ?? 0) + count);
  }
  const commonestFirst = [...totals].sort((a, b) => b[1] - a[1] || compareText(b[0], a[0])).map(([text]) => text);
  const spellings = groupedBy(commonestFirst, fold);
  const options = spellings.map(([commonest]) => commonest!);
  remarks.warnings.push(...doubts(id, spellings, options));

  const find = nameFinder(options);
  const unlisted = [...answers].filter((answer) => find(answer) === undefined).map((answer) => String(answer).trim());
  return [...options, ...groupedBy(unlisted.sort(compareText), fold).map(([first]) => first!)]
    .map((name) => ({ name, folded: fold(name), number: numberOf(name) ?? Number.POSITIVE_INFINITY }))
    .sort((a, b) => a.number - b.number || compareText(a.folded, b.folded))
    .map(({ name }) => name);
}

function doubts(id: string, spellings: readonly string[][], options: readonly string[]): string[] {
  const pair = (groups: readonly string[][]) =>
    groups
      .find((group) => group.length > 1)
      ?.slice(0, 2)
      .map(shown)
      .join(" and ");
  const merged = pair(spellings);
  const alike = pair(groupedBy(options, (name) => numberOf(name) ?? fold(name).replace(/[ ._-]/g, "")));
  const missing = options.filter(isMissingMark).map(quoted);
  const labels = `Among the labels of ${quoted(id)},`;
  return [
    merged && `${labels} those such as ${merged} count as one option. To keep them apart, list them in \`criteria\`.`,
    alike && `${labels} ${alike} count as different options. If they are one, spell them alike.`,
    missing.length > 0
      ? `${labels} ${missing.join(", ")} ${missing.length > 1 ? "count as options" : "counts as an option"}. For a case without a label, leave the cell empty.`
      : undefined,
  ].filter((warning) => warning !== undefined);
}

function groupedBy(texts: readonly string[], keyOf: (text: string) => unknown): string[][] {
  return [...groupBy(texts, keyOf).values()];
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
