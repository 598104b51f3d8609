import { count, whole } from "../../../core/format.js";
import { isRecord, textOf } from "../../../core/json.js";
import { prepareQuestions } from "../../../core/prepare.js";
import { NO_OPTION } from "../../../core/question.js";
import { type Html, type HtmlValue, html } from "../../../report/page/html.js";
import { clipped } from "../../../report/words.js";
import { labelChoices } from "../actions.js";
import { answersAbout } from "../decisions.js";
import type { Session } from "../session.js";
import { type Asked, type Item, labelsOf, type Source } from "../source.js";
import { answerName, layout, link, outcomeName, postButton, stateHtml } from "./layout.js";

/** Past this many options there are not enough digits, and they are found by typing. */
const MOST_KEYED = 9;
const MOST_ANSWERS = 4;

const oneLine = (content: Parameters<typeof textOf>[0]): string => textOf(content).replace(/\s+/g, " ").trim();

/**
 * The item named by `subject` and `question`, or else the next that waits: from the start, or from the item named by
 * `after` and `asked`. Nothing of an answer is on the page until its label is saved.
 */
export async function queuePage(session: Session, query: URLSearchParams): Promise<string | undefined> {
  const { source, database } = session;
  const itemAt = (subject: string, question: string): Item | undefined =>
    query.has(subject) ? { subject: query.get(subject)!, question: query.get(question) ?? "" } : undefined;
  const [named, previous] = [itemAt("subject", "question"), itemAt("after", "asked")];
  const item = named ?? source.queue.next(previous);
  const top = html`${progressHtml(source)}<p class="last">${previous && (await lastHtml(session, previous))}</p>`;
  if (!item) return layout(session, "/label", "Label", [top, endHtml(source)]);
  const inputs = await source.inputs(item.subject);
  const asked = inputs?.questions.find(({ id }) => id === item.question);
  if (!inputs || !asked || !source.canLabel(item)) return undefined;

  const given = (await labelsOf(database, item.subject)).find(({ question }) => question === item.question);
  const onward = link("/label", { after: item.subject, asked: item.question });
  // A decision from outside the queue was reached from its own page, and goes back there.
  const next = source.queue.has(item) ? onward : link("/decision", { id: item.subject });
  const current =
    given &&
    html`<p class="note">Labelled <b>${outcomeName(asked.type, given.expected)}</b>. Choose again to correct it.</p>`;
  const skip = html`<a class="button" data-key="ArrowRight" href="${next}"><kbd>→</kbd> ${given ? "Leave it" : "Skip"}</a>`;
  const help =
    source.kind === "journal" &&
    !given &&
    source.queue.has(item) &&
    "A skipped draw can count against the lock until it is labelled. ";
  const content = html`${top}${stateHtml(inputs, session)}<h2>${oneLine(asked.definition?.instructions) || asked.id}</h2>${current}
${optionsHtml(asked, item, next)}<p class="row">${skip}<span class="note">${help}Each label is saved at once, in <code>${source.labelPath}</code>.</span></p>`;
  return layout(session, "/label", "Label", content);
}

function progressHtml({ kind, queue: { length, waiting } }: Source): Html {
  const heading = html`<h1>${kind === "run" ? "Disagreements" : "Audit sample"}</h1>`;
  if (length === 0) return heading;
  const done = `${whole(length - waiting)} of ${whole(length)} labelled${kind === "journal" ? ", oldest first" : ""}`;
  return html`${heading}<span class="note">${done}</span><progress aria-label="Labelled" max="${length}" value="${length - waiting}"></progress>`;
}

async function lastHtml({ database }: Session, { subject, question }: Item): Promise<Html> {
  const label = (await labelsOf(database, subject)).find((one) => one.question === question);
  const back = html`<a data-key="ArrowLeft" href="${link("/label", { subject, question })}"><kbd>←</kbd> ${label ? "Correct it" : "Go back"}</a>`;
  const answers = label ? (await answersAbout(database, subject)).filter((row) => row.question === question) : [];
  if (!label || answers.length === 0) return html`Skipped the last one. ${back}`;
  const said = answers.slice(0, MOST_ANSWERS).map((row) => {
    const right = label.acceptable.includes(row.value ?? "");
    return html`<span class="${right ? "good" : "bad"}">${right ? "✓" : "✗"} ${row.engine} said <b>${answerName(row)}</b>.</span> `;
  });
  return html`Last one saved as <b>${outcomeName(answers[0]!.type, label.expected)}</b>. ${said}${back}`;
}

function endHtml({ kind, queue: { length, waiting }, labelPath }: Source): Html {
  if (waiting > 0) {
    return html`<p class="headline">${count(waiting, "earlier case")} still to label</p><p><a class="button primary" href="/label">Go to the oldest</a></p>`;
  }
  if (length === 0) {
    const remedy =
      kind === "run"
        ? html`Run <code>sureline upgrade</code> on this run to find the cases where two engines differ, then press Reload.`
        : html`No decision has been drawn for audit. Give <code>audit</code> to the recorder, or <code>--audit-rate</code> to <code>sureline serve</code>.`;
    return html`<p class="headline">Nothing to label</p><p>${remedy}</p>`;
  }
  const next =
    kind === "run"
      ? html`Run <code>sureline upgrade</code> again, with <code>--labels ${labelPath}</code>.`
      : html`<a class="button primary" href="/">See the audit</a>`;
  return html`<p class="headline">All labelled</p><p>${next}</p>`;
}

function optionsHtml(asked: Asked, item: Item, next: string): HtmlValue {
  const [prepared] = asked.definition ? prepareQuestions({ asked: asked.definition }) : [];
  const describe = (outcome: string): string => {
    const description = prepared?.descriptions[prepared.positions.get(outcome) ?? -1];
    return oneLine(asked.type === "score" && isRecord(description) ? (description.what ?? description) : description);
  };
  const many = asked.outcomes.length > MOST_KEYED;
  const buttons = labelChoices(asked).map((outcome, choice) => {
    const name = outcomeName(asked.type, outcome);
    const key = { noul: name[0], score: outcome, choice: outcome === NO_OPTION ? "0" : String(choice + 1) }[asked.type];
    const description = describe(outcome) && html`<small>${clipped(describe(outcome), many ? 140 : 600)}</small>`;
    const content = html`${!many && html`<kbd>${key}</kbd>`}<span>${name}${description}</span>`;
    const attributes = many ? html` data-name="${name}" tabindex="-1"` : html` data-key="${key}"`;
    return postButton("/label", { subject: item.subject, question: item.question, choice }, content, next, attributes);
  });
  if (!many) return html`<div class="options">${buttons}</div>`;
  const none = buttons.length > asked.outcomes.length ? ", or “none”" : "";
  const hint = `Type to find one of ${whole(asked.outcomes.length)}${none}. ↓ ↑ move, Enter saves.`;
  return html`<input id="search" autocomplete="off" spellcheck="false" aria-label="Find an option" placeholder="${hint}">
<div class="options many ${asked.outcomes.some(describe) && "described"}">${buttons}</div>`;
}
