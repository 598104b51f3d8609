import type { Cells } from "./table.js";

type Parts = Readonly<Record<string, Uint8Array>>;

export function xmlOf(part: Uint8Array | undefined): string {
  return part ? Buffer.from(part.buffer, part.byteOffset, part.length).toString("latin1") : "";
}

/** From 1 for "A". */
export function columnNumber(letters: string): number {
  return [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0);
}

/** The XML of each sheet, in the workbook's order. */
export function sheetParts(parts: Parts): (Uint8Array | undefined)[] {
  const tags = (path: string, name: RegExp): string[] => xmlOf(parts[path]).match(name) ?? [];
  const attribute = (tag: string, name: RegExp): string => name.exec(tag)?.[1] ?? "";
  const targets = new Map(
    tags("xl/_rels/workbook.xml.rels", /<(?:\w+:)?Relationship\s[^<>]*/g).map((tag) => [
      attribute(tag, /\sId=["']([^"']*)/),
      attribute(tag, /\sTarget=["'](?:\/xl\/)?([^"']*)/),
    ]),
  );
  return tags("xl/workbook.xml", /<(?:\w+:)?sheet\s[^<>]*/g).map(
    (tag) => parts[`xl/${targets.get(attribute(tag, /:id=["']([^"']*)/))}`],
  );
}

/**
 * A cell that is merged over several rows shows its value beside each, and stores it in the first alone. Left blank, a
 * thread's group or a run of labels would be lost. The workbook's reader does not tell of merges.
 */
export function fillMergedRows(rows: readonly Cells[], sheet: Uint8Array | undefined): void {
  const positions = new Map(rows.map(({ line }, at) => [line, at]));
  for (const [, left, top, right, bottom] of xmlOf(sheet).matchAll(
    /mergeCell\s+ref=["']([A-Z]+)(\d+):([A-Z]+)(\d+)/g,
  )) {
    const [column, first] = [columnNumber(left!) - 1, positions.get(Number(top))];
    const value = rows[first ?? -1]?.value[column];
    if (!value) continue;
    rows[first!]!.merges ??= [];
    rows[first!]!.merges!.push({ from: column, to: columnNumber(right!) - 1, bottom: Number(bottom) });
    for (let at = first! + 1; rows[at]?.value[column] === "" && rows[at]!.line <= Number(bottom); at++) {
      (rows[at]!.value as string[])[column] = value;
    }
  }
}
