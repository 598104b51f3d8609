import { type Block, type Blocks, type Cell, cellOf, present, type Table } from "../blocks.js";
import { type Chart, FONT_SIZE, WIDTHS } from "../charts/chart.js";
import { colour, type Series } from "../theme.js";
import { Html, html } from "./html.js";

const RANGE_WIDTH = 120;

/** `level` is that of the outermost headings. */
export function htmlOf(blocks: Blocks, level = 2): Html {
  return html`${present(blocks).map((block, at) => html`${blockHtml(block, level, at)}\n`)}`;
}

/** Links to the chapters among blocks that are written by one call of `htmlOf`. */
export function contentsOf(blocks: Blocks): Html {
  const links = present(blocks).map(
    (block, at) =>
      block.kind === "section" && block.style === "chapter" && html`<a href="#part-${at}">${block.title}</a>`,
  );
  return html`<nav aria-label="Contents">${links}</nav>`;
}

export function engineName(name: string, series: Series): Html {
  return html`<span class="name ${series}">${name}</span>`;
}

function blockHtml(block: Block, level: number, at: number): Html {
  switch (block.kind) {
    case "text":
      return html`<p>${block.text}</p>`;
    case "note":
    case "headline":
      return html`<p class="${block.kind}">${block.text}</p>`;
    case "warning":
      return html`<p class="warning"><b>Warning</b> ${block.text}</p>`;
    case "list":
      return html`<ul>${block.items.map((item) => html`<li>${item}</li>`)}</ul>`;
    case "facts":
      return html`<dl>${block.facts.map(([term, value]) => html`<dt>${term}</dt><dd>${value}</dd>`)}</dl>`;
    case "table":
      return tableHtml(block);
    case "charts":
      return html`<div class="${block.charts[0]?.panel && "multiples"}">${block.charts.map(figureHtml)}</div>`;
    case "control":
      return block.markup;
    case "section": {
      const { title, style } = block;
      const body = htmlOf(block.blocks, level + 1);
      if (style === "fold" || style === "open-fold") {
        return html`<details${style === "open-fold" && " open"}><summary>${title}</summary>${body}</details>`;
      }
      const anchor = style === "chapter" && html` id="part-${at}"`;
      return html`<section class="${style}"${anchor}><h${level}>${title}</h${level}>${body}</section>`;
    }
  }
}

function tableHtml({ head, rows, textColumns = [0] }: Table): Html {
  const line = (tag: "th" | "td", cells: Table["head"]): Html => {
    const kind = (column: number): Html | false => textColumns.includes(column) && html` class="words"`;
    return html`<tr>${cells.map((cell, column) => html`<${tag}${kind(column)}>${cellHtml(cellOf(cell))}</${tag}>`)}</tr>`;
  };
  return html`<div class="table"><table><thead>${line("th", head)}</thead><tbody>${rows.map((row) => line("td", row))}</tbody></table></div>`;
}

function cellHtml({ text, detail, series, range }: Cell): Html {
  const second = detail && html`<small>${detail}</small>`;
  if (!range) return html`${series ? engineName(text, series) : text}${second}`;
  const [low, high] = range.scale;
  const x = (share: number): string => (((share - low) / (high - low || 1)) * RANGE_WIDTH).toFixed(1);
  const drawing = html`<path d="M0 6H${RANGE_WIDTH}" stroke="${colour("rule")}"/><path d="M${x(range.interval[0])} 6H${x(range.interval[1])}" stroke-width="5" opacity=".45"/><circle cx="${x(range.value)}" cy="6" r="3.5"/>`;
  return html`<div class="ranged ${series}"><svg width="${RANGE_WIDTH}" height="12" aria-hidden="true">${drawing}</svg><div>${text}${second}</div></div>`;
}

function figureHtml(chart: Chart): Html {
  const drawn = (size: keyof typeof WIDTHS): Html => {
    const { width, height, content } = chart.draw(WIDTHS[size]);
    return html`<svg class="${size}" viewBox="0 0 ${width} ${height}" role="img" aria-label="${chart.title}" fill="currentColor" font-size="${FONT_SIZE}" text-anchor="middle">${new Html(content)}</svg>`;
  };
  if (!chart.panel) return html`<figure>${drawn("wide")}${drawn("narrow")}</figure>`;
  const caption = html`${engineName(chart.panel.engine, chart.panel.series)}<small>${chart.subtitle}</small>`;
  return html`<figure><figcaption>${caption}</figcaption>${drawn("panel")}</figure>`;
}
