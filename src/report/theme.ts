export type Scheme = "light" | "dark";
type Pair = readonly [light: string, dark: string];

const BASE = {
  paper: ["#ffffff", "#14171c"],
  panel: ["#f5f6f8", "#1d2128"],
  ink: ["#1a1f27", "#e7eaef"],
  muted: ["#5b6472", "#9ba4b2"],
  rule: ["#dfe2e8", "#323843"],
  accent: ["#0b5c8f", "#7cc0ee"],
  caution: ["#8a5200", "#f0bd62"],
  "caution-panel": ["#fdf5e4", "#2b2415"],
  baseline: ["#7d8592", "#8f98a6"],
} as const satisfies Record<string, Pair>;

// Okabe and Ito's colours for colour-blind readers, then some of Paul Tol's. No twelve colours are all distinct to
// everyone, so charts also name each engine beside its mark.
const SERIES: readonly Pair[] = [
  ["#0072b2", "#4aa8e8"],
  ["#d55e00", "#f5853f"],
  ["#009e73", "#2fc79b"],
  ["#cc79a7", "#e59ac4"],
  ["#d99400", "#f0c541"],
  ["#332288", "#a79bf2"],
  ["#47a7de", "#a5dcf7"],
  ["#882255", "#d1608c"],
  ["#8c8c26", "#bbcc33"],
  ["#117733", "#7fbf6a"],
  ["#aa4499", "#cf78d8"],
  ["#7a4a21", "#c79a72"],
];

/** The colour of one engine, the same on every chart and table. */
export type Series = `series-${number}` | "baseline";

const COLOURS: ReadonlyMap<string, Pair> = new Map([
  ...Object.entries(BASE),
  ...SERIES.map((pair, at) => [`series-${at}`, pair] as const),
]);

export const ALL_SERIES: readonly Series[] = ["baseline", ...SERIES.map((_, at) => seriesAt(at))];

export function seriesAt(position: number): Series {
  return `series-${position % SERIES.length}`;
}

/** A colour that follows the reader's light or dark setting. */
export function colour(name: keyof typeof BASE | Series): string {
  return `var(--${name})`;
}

export function colourVariables(scheme: Scheme): string {
  return [...COLOURS].map(([name, pair]) => `--${name}:${pair[Number(scheme === "dark")]}`).join(";");
}

/** Fixes a drawing's colours, for programs that know no CSS variables. */
export function withFixedColours(svg: string, scheme: Scheme): string {
  return svg.replace(/<[^>]+>/g, (tag) =>
    tag.replace(/var\(--([\w-]+)\)/g, (variable, name) => COLOURS.get(name)?.[Number(scheme === "dark")] ?? variable),
  );
}

export const FONTS = 'system-ui, -apple-system, "Segoe UI", Roboto, "Helvetica Neue", Arial, sans-serif';
