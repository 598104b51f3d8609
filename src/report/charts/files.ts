import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Html, html } from "../page/html.js";
import { colour, FONTS, type Scheme, withFixedColours } from "../theme.js";
import { clipped } from "../words.js";
import { type Chart, FONT_SIZE } from "./chart.js";

const PADDING = 24;
const HEADING = 50;
const FULL_WIDTH = 960;
const PANEL_WIDTH = 440;

/** A chart as an SVG file that stands alone, under its title. */
export function svgOf(chart: Chart, scheme: Scheme = "light"): string {
  const { width, height, content } = chart.draw(chart.panel ? PANEL_WIDTH : FULL_WIDTH);
  const [fullWidth, fullHeight] = [width + 2 * PADDING, height + HEADING + 2 * PADDING];
  const svg = html`<svg xmlns="http://www.w3.org/2000/svg" width="${fullWidth}" height="${fullHeight}" viewBox="0 0 ${fullWidth} ${fullHeight}" font-family="${FONTS}" font-size="${FONT_SIZE}" color="${colour("ink")}" fill="currentColor">
<title>${chart.title}</title>
<rect width="100%" height="100%" fill="${colour("paper")}"/>
<text x="${PADDING}" y="${PADDING + 12}" font-size="15" font-weight="600">${clipped(chart.title, Math.floor(width / 9))}</text>
<text x="${PADDING}" y="${PADDING + 32}" fill="${colour("muted")}">${chart.subtitle}</text>
<g transform="translate(${PADDING},${PADDING + HEADING})" text-anchor="middle">${new Html(content)}</g>
</svg>
`;
  // XML has no way to write these two.
  return withFixedColours(svg.markup, scheme).replace(/[\ufffe\uffff]/g, "\ufffd");
}

let painter: Promise<(svg: string) => Uint8Array> | undefined;

/** Paints an SVG at twice its size, with a font of its own, so that every machine gives the same picture. */
export async function pngOf(svg: string): Promise<Uint8Array> {
  painter ??= loadPainter();
  return (await painter)(svg);
}

async function loadPainter(): Promise<(svg: string) => Uint8Array> {
  const { initWasm, Resvg } = await import("@resvg/resvg-wasm");
  const read = (path: string): Uint8Array => readFileSync(createRequire(import.meta.url).resolve(path));
  await initWasm(read("@resvg/resvg-wasm/index_bg.wasm"));
  const fontBuffers = ["", "-Bold"].map((weight) => read(`dejavu-fonts-ttf/ttf/DejaVuSans${weight}.ttf`));
  return (svg) => {
    const drawing = new Resvg(svg, { font: { fontBuffers }, fitTo: { mode: "zoom", value: 2 } });
    const image = drawing.render();
    const png = image.asPng();
    image.free();
    drawing.free();
    return png;
  };
}
