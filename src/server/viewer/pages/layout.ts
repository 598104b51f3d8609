import { UNKNOWN, whole } from "../../../core/format.js";
import type { QuestionType } from "../../../core/question.js";
import { Html, type HtmlValue, html } from "../../../report/page/html.js";
import { pageOf } from "../../../report/page/shell.js";
import type { AnswerRow } from "../decisions.js";
import type { Session } from "../session.js";
import type { Inputs } from "../source.js";
import { workButtons, workQueue } from "./browser.js";
import { VIEWER_STYLE } from "./style.js";

const LONGEST_STATE = 200_000;

export function layout({ title, source }: Session, tab: string, heading: string, content: HtmlValue): string {
  const { waiting } = source.queue;
  const tabs = [
    ["/", "Overview"],
    ["/decisions", "Decisions"],
    ["/label", waiting > 0 ? `Label (${whole(waiting)})` : "Label"],
  ].map(([path, name]) => html`<a href="${path}"${path === tab && html` aria-current="page"`}>${name}</a>`);
  const reload = postButton("/reload", {}, "Reload", "", html` title="Read the files again"`);
  const body = html`<header><p class="brand">Sureline · ${title}</p><nav>${tabs}</nav>${reload}</header>
<main>${content}</main><p id="status" role="status"></p>`;
  return pageOf({
    title: `${heading} · ${title}`,
    body,
    scripts: [workButtons, workQueue],
    style: VIEWER_STYLE,
    live: true,
  });
}

export function missingPage(session: Session): string {
  const help = html`<p>If this decision was made after the viewer started, press Reload.</p>`;
  return layout(session, "", "Not found", html`<h1>Not found</h1>${help}`);
}

export function link(path: string, query: Readonly<Record<string, string | undefined>>): string {
  const given = Object.entries(query).flatMap(([name, value]): [string, string][] => (value ? [[name, value]] : []));
  return `${path}?${new URLSearchParams(given)}`;
}

/** `next` is where to go afterwards: a link, "" for this page again, or undefined to stay and show the reply. */
export function postButton(path: string, body: object, content: HtmlValue, next?: string, attributes?: Html): Html {
  const then = next !== undefined && html` data-next="${next}"`;
  return html`<button type="button" data-post="${path}" data-body="${JSON.stringify(body)}"${then}${attributes}>${content}</button>`;
}

export function outcomeName(type: QuestionType, outcome: string): string {
  if (type === "noul" && ["true", "false"].includes(outcome)) return outcome === "true" ? "yes" : "no";
  return type === "score" ? `level ${outcome}` : outcome;
}

export function answerName({ type, value, status }: Pick<AnswerRow, "type" | "value" | "status">): string {
  return value === null ? `failed (${status})` : outcomeName(type, value);
}

export const spaced = (name: string | null): string => name?.replaceAll("_", " ") ?? UNKNOWN;

export function stateHtml({ state, partial, name }: Inputs, { source }: Session): Html {
  if (state === undefined) {
    const remedy = source.kind === "journal" && " To keep it, use `recordInputs` or --audit-inputs.";
    return html`<p class="warning">The state is not on record. Look it up as <code>${name}</code>.${remedy}</p>`;
  }
  const whole = typeof state === "string" ? state : JSON.stringify(state, null, 2);
  const lines = whole.slice(0, LONGEST_STATE).replaceAll("\t", "    ").split(/\r?\n/);
  const text = lines.map((line, at) => html`${at > 0 && new Html("\n")}${line}`);
  const notes = [
    whole.length > LONGEST_STATE && "Only its start is shown.",
    partial && "The model read more than this: it was redacted, or came with images.",
  ].map((words) => words && html`<p class="note">${words}</p>`);
  return html`<div class="state ${typeof state !== "string" && "json"}" dir="auto" tabindex="0">${text}</div>${notes}`;
}
