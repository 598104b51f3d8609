import { printable } from "../core/format.js";
import { type Block, type Blocks, type Cell, cellOf, present, type Table } from "./blocks.js";

const MARKUP = /[\\`*[\]<>|~&$#]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|:(?=\/\/|\w+:)|(?<=www)\./giu;
const WORD_JOINER = "\u2060";

/** Text that stays text on one line of Markdown: no markup, link, formula or mention. */
export function markdownText(text: string): string {
  return (
    printable(text)
      .trim()
      .replace(MARKUP, "\\$&")
      .replace(/^[-+=](?!\d)|(?<=^\d+)[.)](?= |$)/, "\\$&")
      // GitHub looks for mentions and issue numbers after it has removed escapes.
      .replace(/@|#(?=\d)/g, `$&${WORD_JOINER}`)
  );
}

export function markdownTable(head: Table["head"], rows: Table["rows"], textColumns: readonly number[] = [0]): string {
  const line = (cells: readonly string[]): string => `| ${cells.join(" | ")} |`;
  const rule = head.map((_, column) => (textColumns.includes(column) ? "---" : "--:"));
  return [head.map(cellText), rule, ...rows.map((row) => row.map(cellText))].map(line).join("\n");
}

function cellText(cell: string | Cell): string {
  const { text, detail } = cellOf(cell);
  return markdownText(detail ? `${text} (${detail})` : text);
}

/** Charts and controls are left out. `level` is that of the outermost headings. */
export function markdownOf(blocks: Blocks, level = 1): string {
  return present(blocks)
    .map((block) => blockText(block, level))
    .filter(Boolean)
    .join("\n\n");
}

function blockText(block: Block, level: number): string {
  switch (block.kind) {
    case "text":
    case "note":
      return markdownText(block.text);
    case "headline":
      return `**${markdownText(block.text)}**`;
    case "warning":
      return `> **Warning:** ${markdownText(block.text)}`;
    case "list":
      return block.items.map((item) => `- ${markdownText(item)}`).join("\n");
    case "facts":
      return block.facts.map(([term, value]) => `- **${markdownText(term)}:** ${markdownText(value)}`).join("\n");
    case "table":
      return markdownTable(block.head, block.rows, block.textColumns);
    case "section":
      return `${"#".repeat(level)} ${markdownText(block.title)}\n\n${markdownOf(block.blocks, level + 1)}`;
    case "charts":
    case "control":
      return "";
  }
}
