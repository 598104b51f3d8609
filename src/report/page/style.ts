import { ALL_SERIES, colour, colourVariables, FONTS } from "../theme.js";

const THUMB = "appearance: none; width: 18px; height: 18px; border: 0; border-radius: 50%; background: var(--series)";

export const STYLE = `
:root { color-scheme: light; ${colourVariables("light")} }
@media screen and (prefers-color-scheme: dark) { :root { color-scheme: dark; ${colourVariables("dark")} } }
${ALL_SERIES.map((series) => `.${series} { --series: ${colour(series)} }`).join("\n")}

* { box-sizing: border-box }
[hidden] { display: none !important }
body { max-width: 1008px; margin: 0 auto; padding: 48px 24px 72px; background: var(--paper); color: var(--ink);
  font: 16px/1.55 ${FONTS}; overflow-wrap: break-word; -webkit-text-size-adjust: 100% }
h1, h2, h3, h4 { margin: 0; line-height: 1.25; letter-spacing: -.01em }
h1 { font-size: 2.3rem; letter-spacing: -.025em }
h2 { font-size: 1.55rem }
h3, h4 { font-size: 1.12rem }
p, ul { max-width: 48rem; margin: 10px 0 }
a { color: var(--accent); text-underline-offset: 3px }
section { margin-top: 44px }
.chapter { margin-top: 60px; padding-top: 20px; border-top: 2px solid var(--ink) }
h2 + section { margin-top: 24px }
.brand, .card > :first-child { margin: 0 0 6px; color: var(--accent); font-size: .85rem; font-weight: 600; letter-spacing: .02em }
.byline, .note { color: var(--muted) }
.byline { margin: 6px 0 24px }
.note { font-size: .85rem }
nav { display: flex; flex-wrap: wrap; gap: 4px 20px; margin-top: 20px; font-size: .9rem }
nav a { min-width: 0 }

.card { margin-top: 14px; padding: 20px 24px 14px; border-radius: 10px; background: var(--panel) }
.card p { max-width: none }
.headline { margin: 0 0 6px; font-size: 1.35rem; font-weight: 650; line-height: 1.3; letter-spacing: -.01em }
.warning { max-width: none; margin: 8px 0; padding: 7px 12px; border-left: 3px solid var(--caution);
  background: var(--caution-panel); font-size: .9rem }
.warning b { color: var(--caution) }
details { border-bottom: 1px solid var(--rule) }
summary { padding: 9px 0; font-weight: 600; font-size: .95rem; cursor: pointer }
details[open] { padding-bottom: 10px }
details > section:first-of-type { margin-top: 18px }
dl { display: grid; grid-template-columns: fit-content(35%) minmax(0, 1fr); gap: 6px 28px; margin: 14px 0; font-size: .9rem }
dt { color: var(--muted) }
dd { margin: 0 }

.table { margin: 14px 0; overflow-x: auto }
table { width: 100%; border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums; line-height: 1.35 }
th, td { padding: 8px 10px; border-bottom: 1px solid var(--rule); text-align: right; white-space: nowrap }
tr:last-child > td { border-bottom: 0 }
th { border-bottom-color: var(--muted); color: var(--muted); font-size: .8rem; font-weight: 600; vertical-align: bottom; white-space: normal }
tr > :first-child { padding-left: 0 }
tr > :last-child { padding-right: 0 }
th small { white-space: nowrap }
.words { max-width: 26rem; text-align: left; white-space: normal }
small { display: block; color: var(--muted); font-size: .78rem; font-weight: 400 }
.name { display: inline-block; position: relative; max-width: 15rem; padding-left: 17px; color: var(--ink); font-weight: 600 }
.name::before { content: ""; position: absolute; left: 0; top: .36em; width: 10px; height: 10px; border-radius: 50%; background: var(--series) }
.name + small { padding-left: 17px }
.ranged { display: flex; gap: 12px; align-items: center; justify-content: flex-end }
.ranged svg { flex: none; overflow: visible; fill: var(--series); stroke: var(--series); stroke-linecap: round }
.ranged div { min-width: 4.4em; font-weight: 600 }

figure { min-width: 0; margin: 16px 0 8px }
figure svg { display: block; width: 100%; height: auto; font-family: inherit }
figure .narrow { display: none }
figure .narrow, figure .panel { max-width: 420px }
figcaption { margin-bottom: 10px; font-size: .9rem }
figcaption .name { display: block; max-width: none; overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
.multiples { display: grid; grid-template-columns: repeat(auto-fill, minmax(240px, 1fr)); gap: 0 30px }

.slider { display: grid; grid-template-columns: 10.5rem minmax(7rem, 1fr) 4.5rem 4.5rem 9rem 5rem 6.2rem; gap: 2px 12px; align-items: center;
  padding: 8px 0; border-top: 1px solid var(--rule); font-size: .9rem; font-variant-numeric: tabular-nums; line-height: 1.35 }
.slider .inline { display: inline; white-space: nowrap }
.slider > * { min-width: 0 }
.slider .name { max-width: 100% }
.slider input { width: 100%; height: 28px; margin: 0; appearance: none; cursor: pointer;
  background: linear-gradient(var(--rule), var(--rule)) center / 100% 4px no-repeat }
${["::-webkit-slider-thumb", "::-moz-range-thumb"].map((thumb) => `.slider input${thumb} { ${THUMB} }`).join("\n")}
.slider .status { color: var(--caution); font-size: .8rem; font-weight: 600; text-align: right }
.slider.certified .status { color: var(--accent) }

@media screen and (max-width: 860px) {
  .slider { grid-template-columns: 1fr 1fr 1.9fr 1fr; column-gap: 6px }
  .slider > :first-child { grid-area: 1 / 1 / 2 / 3 }
  .slider .status { grid-area: 1 / 3 / 2 / 5 }
  .slider input { grid-column: 1 / -1 }
}
@media screen and (max-width: 640px) {
  body { padding: 28px 16px 48px; font-size: 15px }
  h1 { font-size: 1.8rem }
  .card { padding: 16px 16px 10px }
  .headline { font-size: 1.15rem }
  .ranged svg, figure .wide { display: none }
  figure .narrow { display: block }
  th, td { padding-inline: 7px }
  tr > :first-child { position: sticky; left: 0; max-width: 42vw; background: var(--paper) }
  td.words + .words { min-width: 7.5rem }
  /* A shadow at the edge shows that a table scrolls on. */
  .table { background: linear-gradient(to left, var(--paper) 14px, transparent) right / 40px 100% no-repeat local,
    linear-gradient(to left, var(--rule), transparent) right / 14px 100% no-repeat }
}
@page { margin: 14mm }
@media print {
  html { font-size: 12.5px; print-color-adjust: exact }
  body { max-width: none; padding: 0; font-size: 1rem }
  nav, .slider input { display: none }
  section { margin-top: 26px }
  h2, h3, h4, summary, h3 + p, h2 + p { break-after: avoid }
  figure, tr, p, .card, .slider, .warning { break-inside: avoid }
  .slider { grid-template-columns: 1.6fr 1fr 1fr 1.5fr 1fr 1fr }
  .multiples { grid-template-columns: repeat(3, 1fr); gap: 0 16px }
  .table { overflow: visible }
  th, td { padding: 5px 6px }
}
`;
