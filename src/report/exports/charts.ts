import { join } from "node:path";
import { writeAtomically } from "../../core/files.js";
import { pngOf, svgOf } from "../charts/files.js";
import type { ReportFiles } from "../options.js";
import { allCharts } from "../outline.js";
import type { Subject } from "../subject.js";
import type { Scheme } from "../theme.js";

/** Letters of the scripts that the PNG font covers are fine; any other would be drawn as a box. */
const BEYOND_FONT = /(?![\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{sc=Hebrew}\p{sc=Arabic}\p{sc=Common}])\p{L}/u;

export async function writeCharts(subject: Subject, folder: string, scheme: Scheme): Promise<ReportFiles> {
  const files: string[] = [];
  const warnings = new Set<string>();
  const taken = new Set<string>();
  for (const chart of allCharts(subject)) {
    const stem = chart.name.map(fileWord).join("-");
    let name = stem;
    for (let copy = 2; taken.has(name); copy++) name = `${stem}-${copy}`;
    taken.add(name);
    const svg = svgOf(chart, scheme);
    if (BEYOND_FONT.test(svg))
      warnings.add("The PNG font may lack letters of some names. The SVG files use the reader's fonts.");
    for (const [extension, content] of [
      ["svg", svg],
      ["png", await pngOf(svg)],
    ] as const) {
      files.push(join(folder, `${name}.${extension}`));
      writeAtomically(files.at(-1)!, content);
    }
  }
  if (files.length === 0) warnings.add("This run has no labels and no latencies, so there is nothing to draw.");
  return { files, warnings: [...warnings] };
}

/** Part of a file's name that no id can turn into a path, and that differs in more than case. */
function fileWord(text: string): string {
  const letters = [
    ...text
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_]+/gu, "-")
      .replace(/^-|-$/g, ""),
  ];
  return letters.slice(0, 24).join("") || "x";
}
