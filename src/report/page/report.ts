import { chapters } from "../outline.js";
import { byline, summaryBlocks } from "../sections/summary.js";
import type { Subject } from "../subject.js";
import { html } from "./html.js";
import { contentsOf, htmlOf } from "./render.js";
import { pageOf } from "./shell.js";
import { unfoldForPrint, workSliders } from "./sliders.js";

export function reportPage(subject: Subject): string {
  const { name } = subject.results;
  const details = chapters(subject);
  const body = html`<header><p class="brand">Sureline report</p><h1>${name}</h1><p class="byline">${byline(subject)}</p></header>
<main>${htmlOf(summaryBlocks(subject))}${contentsOf(details)}${htmlOf(details)}</main>`;
  return pageOf({ title: `${name} · Sureline report`, body, scripts: [workSliders, unfoldForPrint] });
}
