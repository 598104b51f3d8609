import { count, secondOf, UNKNOWN, whole } from "../../../core/format.js";
import { textOf } from "../../../core/json.js";
import { type Html, html } from "../../../report/page/html.js";
import { clipped, probabilityText } from "../../../report/words.js";
import { FILTERS, type Filters, type ListedRow, listAnswers, ONLY_CHOICES, PAGE_SIZE } from "../decisions.js";
import type { Session } from "../session.js";
import { answerName, layout, link, outcomeName, spaced } from "./layout.js";

const FILTER_NAMES = { engine: "Engine", question: "Question", verdict: "Verdict", only: "Only" };

export async function listPage(session: Session, query: URLSearchParams): Promise<string> {
  const filters: Filters = Object.fromEntries(FILTERS.map((name) => [name, query.get(name) || undefined]));
  const page = Math.max(0, Number.parseInt(query.get("page") ?? "", 10) || 0);
  const { total, rows } = await listAnswers(session.database, filters, page);
  const choices = { ...session.facets, only: ONLY_CHOICES };
  const selects = FILTERS.filter((name) => choices[name].length > 0).map((name) => {
    const options = choices[name].map(
      (value) =>
        html`<option value="${value}"${value === filters[name] && " selected"}>${name === "verdict" ? spaced(value) : value}</option>`,
    );
    return html`<label>${FILTER_NAMES[name]}<select name="${name}"><option value="">all</option>${options}</select></label>`;
  });
  const turn = (words: string, to: number): Html =>
    html`<a class="button" href="${link("/decisions", { ...filters, page: String(to) })}">${words}</a>`;
  const shown = `${whole(page * PAGE_SIZE + 1)} to ${whole(page * PAGE_SIZE + rows.length)}, newest first`;
  const pager = html`<p class="row">${page > 0 && turn("Newer", page - 1)}${(page + 1) * PAGE_SIZE < total && turn("Older", page + 1)}<span class="note">${shown}</span></p>`;
  const { source } = session;
  const gated = session.facets.verdict.length > 0;
  const head = [
    source.kind === "run" || rows.every(({ state }) => state !== null) ? "State" : "State, or id if it was not kept",
    "Question",
    "Answer",
    gated && "Verdict",
    "Label",
  ].map((name) => name && html`<th>${name}</th>`);
  const body = await Promise.all(rows.map((row) => rowHtml(row, session, gated)));
  const listing = html`<div class="table listing"><table><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table></div>${pager}`;
  const content = html`<h1>${count(total, "answer")}</h1><form class="row" action="/decisions">${selects}</form>
${rows.length > 0 ? listing : html`<p>Nothing matches these filters.</p>`}`;
  return layout(session, "/decisions", "Decisions", content);
}

async function rowHtml(row: ListedRow, { source }: Session, gated: boolean): Promise<Html> {
  const inputs = source.kind === "run" ? await source.inputs(row.subject) : undefined;
  const words = (inputs ? textOf(inputs.state) : row.state)?.replace(/\s+/g, " ").trim();
  const name = words ? clipped(words, 110) : (inputs?.name ?? row.decision_id);
  const about = html`<td><a href="${link("/decision", { id: row.decision_id })}">${name}</a><small>${secondOf(row.ms)}</small></td><td>${clipped(row.question, 60)}<small>${row.engine}</small></td>`;
  if (source.queue.awaits(row)) {
    const label = html`<a href="${link("/label", { subject: row.subject, question: row.question })}">Label it</a>`;
    return html`<tr>${about}<td class="note" colspan="${gated ? 2 : 1}">Hidden until labelled</td><td>${label}</td></tr>`;
  }
  const probability = row.probability !== null && html`<small>${probabilityText(row.probability)}</small>`;
  const right = row.acceptable?.includes(row.value ?? "");
  const label =
    row.expected === null
      ? UNKNOWN
      : html`<span class="${right ? "good" : "bad"}">${right ? "✓" : "✗"} ${clipped(outcomeName(row.type, row.expected), 60)}</span>`;
  const verdict = gated && html`<td data-name="Verdict">${spaced(row.band)}</td>`;
  return html`<tr>${about}<td data-name="Answer">${clipped(answerName(row), 60)}${probability}</td>${verdict}<td data-name="Label">${label}</td></tr>`;
}
