import Table from "cli-table3";
import colors from "picocolors";
import { printable } from "../../core/format.js";

const NO_BORDERS = Object.fromEntries(
  ["top", "bottom", "mid"]
    .flatMap((edge) => [edge, `${edge}-mid`, `${edge}-left`, `${edge}-right`])
    .concat("left", "right", "left-mid", "right-mid")
    .map((part) => [part, ""]),
);

/** Plain aligned columns. The first `textColumns` are set left, and the figures after them right. */
export function table(head: readonly string[], rows: readonly (readonly string[])[], textColumns = 1): string {
  const grid = new Table({
    chars: { ...NO_BORDERS, middle: "  " },
    style: { head: [], border: [], "padding-left": 0, "padding-right": 0 },
    colAligns: head.map((_, column) => (column < textColumns ? "left" : "right")),
  });
  for (const row of [head, ...rows]) grid.push(row.map(printable));
  const [heading = "", ...lines] = grid
    .toString()
    .split("\n")
    .map((line) => `  ${line}`.trimEnd());
  return [paint.dim(heading), ...lines].join("\n");
}

/** Colours only for a person at a terminal: piped output, in CI too, stays plain. */
export const paint = colors.createColors(Boolean(process.stdout.isTTY) && colors.isColorSupported);
