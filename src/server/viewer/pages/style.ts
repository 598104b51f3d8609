/** Added to the report's style sheet. */
export const VIEWER_STYLE = `
:root { --good: #0a6b47; --bad: #b3261e }
@media (prefers-color-scheme: dark) { :root { --good: #5fd3a5; --bad: #ff9a8f } }
body { padding-top: 24px }
header { display: flex; flex-wrap: wrap; align-items: center; gap: 0 28px; margin-bottom: 26px; border-bottom: 1px solid var(--rule) }
header .brand { flex: 1; min-width: 0; margin: 0; overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
header nav { margin: 0 }
header nav a { padding: 10px 0; border-bottom: 2px solid transparent; color: var(--muted); font-weight: 600; text-decoration: none }
header nav [aria-current] { border-color: var(--ink); color: var(--ink) }
h1 { font-size: 1.6rem }
h2 { font-size: 1.2rem }
section { margin-top: 32px }
.byline { margin-bottom: 16px }
button, select, input, .button { max-width: 100%; padding: 7px 12px; border: 1px solid var(--rule); border-radius: 7px; background: var(--paper);
  color: var(--ink); font: inherit; font-size: .9rem; text-decoration: none }
button, .button { display: inline-block; cursor: pointer }
button:hover, .button:hover { border-color: var(--accent) }
header button { padding: 3px 10px; font-size: .8rem }
.primary, .selected { border-color: var(--accent); background: var(--accent); color: var(--paper) }
.primary { font-weight: 600 }
.selected small { color: inherit }
:focus-visible { outline: 2px solid var(--accent); outline-offset: -1px }
.row { display: flex; flex-wrap: wrap; gap: 8px 12px; align-items: center; max-width: none }
form.row { align-items: end; margin: 14px 0 }
form label { flex: 1 1 8rem; min-width: 0; color: var(--muted); font-size: .8rem }
form select { display: block; width: 100% }
#status { position: fixed; inset: auto 16px 12px; width: fit-content; margin: auto; padding: 9px 16px; border-radius: 8px; background: var(--ink); color: var(--paper) }
#status:empty { padding: 0 }
#status.failed { background: var(--bad) }
.good { color: var(--good) }
.bad { color: var(--bad) }
.unsure { color: var(--caution) }
.card .table { --paper: var(--panel) }
.asked { margin-bottom: 6px; color: var(--muted); font-size: .9rem }
.listing a { text-decoration: none }
.listing a:hover { text-decoration: underline }
.card ul { max-width: none; padding-left: 20px; font-size: .9rem }
.charts { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 340px), 1fr)); gap: 0 36px }
.state { max-height: 42vh; margin: 12px 0; padding: 16px 20px; overflow: auto; border-radius: 10px; background: var(--panel); font: inherit; font-size: 1.12rem; white-space: pre-wrap; overflow-wrap: anywhere }
.state.json { font: .88rem/1.5 ui-monospace, monospace }
.listing td { text-align: left; white-space: normal; overflow-wrap: anywhere; vertical-align: top }
.listing th { text-align: left }
.listing td:first-child { width: 36% }
.bars { display: grid; grid-template-columns: fit-content(40%) minmax(0, 1fr) auto; gap: 5px 14px; align-items: center; max-width: 44rem; margin: 14px 0; font-size: .9rem; font-variant-numeric: tabular-nums }
.bars svg { width: 100%; height: 18px; overflow: visible }
.bars span { min-width: 0 }
progress { display: block; width: 100%; height: 4px; margin: 10px 0; appearance: none; border: 0; background: var(--rule) }
progress::-webkit-progress-bar { background: var(--rule) }
progress::-webkit-progress-value { background: var(--accent) }
progress::-moz-progress-bar { background: var(--accent) }
.last { min-height: 2.4em; max-width: none; margin: 10px 0; font-size: .9rem }
#search { width: 100%; margin-top: 12px; font-size: 1rem }
.options { display: grid; gap: 6px; align-content: start; margin: 12px 0 }
.options.many { grid-template-columns: repeat(auto-fill, minmax(min(100%, 150px), 1fr)); height: 36vh; overflow-y: auto; grid-auto-rows: max-content }
.options.many.described { grid-template-columns: repeat(auto-fill, minmax(min(100%, 280px), 1fr)) }
.options button { display: flex; gap: 12px; align-items: baseline; text-align: left; overflow-wrap: anywhere }
.options.many button { padding: 5px 9px; font-size: .82rem }
kbd { flex: none; padding: 0 6px; border: 1px solid var(--rule); border-radius: 4px; background: var(--panel); color: var(--muted); font: inherit; font-size: .8rem }
code { overflow-wrap: anywhere }
@media screen and (max-width: 640px) {
  header { padding-top: 0 }
  header nav { order: 1; width: 100% }
  .listing thead { display: none }
  .listing tr { display: grid; grid-template-columns: repeat(3, 1fr); padding: 8px 0; border-bottom: 1px solid var(--rule) }
  .listing td { padding: 2px 8px 2px 0; border: 0 }
  .listing td:first-child { position: static; grid-column: 1 / -1; width: auto; max-width: none }
  .listing td:nth-child(2) { grid-column: 1 / -1; color: var(--muted); font-size: .8rem }
  .listing td:nth-child(2) small { display: inline; margin-left: 8px }
  .listing td[data-name]::before { content: attr(data-name); display: block; color: var(--muted); font-size: .72rem }
  .table.listing { background: none }
}
`;
