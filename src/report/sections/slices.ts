import { count, whole } from "../../core/format.js";
import { type Block, note, rateCell, section, table } from "../blocks.js";
import { engineCell, type QuestionSubject } from "../subject.js";
import { clipped, LONGEST_NAME } from "../words.js";

const MOST_KINDS = 20;
const ENGINES_ACROSS = 6;

export function slicesSection({ ranked }: QuestionSubject): Block | undefined {
  const [fullest] = ranked.toSorted((a, b) => b.result.labelled - a.result.labelled);
  const kinds = fullest?.result.slices ?? [];
  if (kinds.length < 2) return undefined;
  const tables = Array.from({ length: Math.ceil(ranked.length / ENGINES_ACROSS) }, (_, part) => {
    const entries = ranked.slice(part * ENGINES_ACROSS, (part + 1) * ENGINES_ACROSS);
    const rows = kinds.slice(0, MOST_KINDS).map(({ kind, cases }) => [
      clipped(kind, LONGEST_NAME),
      whole(cases),
      ...entries.map(({ result }) => {
        const slice = result.slices.find((candidate) => candidate.kind === kind);
        const cell = rateCell(slice?.accuracy, slice?.accuracy_interval);
        return slice && slice.cases !== cases
          ? { ...cell, detail: `${cell.detail}, ${count(slice.cases, "case")}` }
          : cell;
      }),
    ]);
    return table(["Kind", "Cases", ...entries.map((entry) => engineCell(entry))], rows);
  });
  return section("Accuracy by kind of case", [
    note("With 95% intervals. A small slice has a wide one."),
    ...tables,
    kinds.length > MOST_KINDS && note(`The ${count(kinds.length - MOST_KINDS, "smaller kind")} are in results.json.`),
  ]);
}
