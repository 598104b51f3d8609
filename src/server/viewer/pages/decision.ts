import { GUARD_BANDS } from "../../../core/band.js";
import { count, dollars, fixed, milliseconds, percent, secondOf, UNKNOWN, whole } from "../../../core/format.js";
import { probabilityOfYes } from "../../../policy/verdict.js";
import { type Block, note, section, table } from "../../../report/blocks.js";
import { type Html, type HtmlValue, html } from "../../../report/page/html.js";
import { htmlOf } from "../../../report/page/render.js";
import { colour } from "../../../report/theme.js";
import { plainPercent, probabilityText } from "../../../report/words.js";
import {
  type AnswerRow,
  actionOn,
  answersAbout,
  type DecisionRow,
  decisionById,
  type FullAnswer,
} from "../decisions.js";
import { isKeepable } from "../keep.js";
import type { Session } from "../session.js";
import { type Asked, type Inputs, type LabelRow, labelsOf } from "../source.js";
import { answerName, layout, link, outcomeName, postButton, spaced, stateHtml } from "./layout.js";

const MOST_BARS = 6;

type Fact = readonly [term: string, value: string | false | null | undefined];

const facts = (...all: readonly Fact[]): Block => ({
  kind: "facts",
  facts: all.flatMap(([term, value]) => (value ? [[term, value] as const] : [])),
});

export async function decisionPage(session: Session, query: URLSearchParams): Promise<string | undefined> {
  const { database, source } = session;
  const decision = await decisionById(database, query.get("id") ?? "");
  const inputs = decision && (await source.inputs(decision.subject));
  if (!decision || !inputs) return undefined;
  const { decision_id: id, subject } = decision;
  const [labels, peers] = [await labelsOf(database, subject), await answersAbout(database, subject)];
  const isHidden = ({ question }: FullAnswer): boolean =>
    !query.has("show") && source.queue.awaits({ subject, question });

  const answers = decision.answers.map((answer) => {
    const { question } = answer;
    const asked = inputs.questions.find((one) => one.id === question);
    const label = labels.find((one) => one.question === question);
    const others = peers.filter((row) => row.question === question && row.decision_id !== id);
    const relabel = html`<a class="button" href="${link("/label", { subject, question })}">${label ? "Change the label" : "Label it"}</a>`;
    const body = isHidden(answer)
      ? html`<p>This answer waits for a label, and seeing it first would sway you.</p><p class="row">${relabel}<a href="${link("/decision", { id, show: "1" })}">Show it anyway</a></p>`
      : [answerHtml(answer, asked, label, others), source.canLabel({ subject, question }) && html`<p>${relabel}</p>`];
    return html`<section><h2 class="asked">Answer to ${question}</h2>${body}</section>`;
  });
  const heading = html`<h1>Decision by ${decision.engine}</h1><p class="byline">${secondOf(decision.written_ms)} UTC</p>`;
  // What the application did, and which stages were called, both hint at the answer.
  const rest = !decision.answers.some(isHidden) && [
    keepHtml(session, id, inputs),
    courseHtml(decision, await actionOn(database, id)),
  ];
  return layout(session, "/decisions", "Decision", [heading, stateHtml(inputs, session), answers, rest]);
}

function answerHtml(
  answer: FullAnswer,
  asked: Asked | undefined,
  label: LabelRow | undefined,
  others: readonly AnswerRow[],
): Html {
  const { type, value, probability, band, reason, fallback } = answer;
  const right = label?.acceptable.includes(value ?? "");
  const judged = label && html` <span class="${right ? "good" : "bad"}">${right ? "✓ right" : "✗ wrong"}</span>`;
  const labelled =
    label && [...new Set([label.expected, ...label.acceptable])].map((one) => outcomeName(type, one)).join(" or ");
  const from = [label?.source, label?.labeler].filter(Boolean).join(", ");
  const known = facts(
    ["Label", labelled ? `${labelled}${from && ` (${from})`}` : "none"],
    ["Failure", answer.code],
    ["Probability", probability !== null && probabilityText(probability)],
    ["Verdict", band && `${spaced(band)}${band === "hand_over" ? ` to ${fallback}` : ""} (${spaced(reason)})`],
    ["Threshold", thresholdWords(answer)],
    ["Model", answer.model],
    ["Stage", answer.engine && `${answer.engine}${answer.escalated ? ", after escalation" : ""}`],
    ["Vendor's confidence", answer.confidence !== null && fixed(answer.confidence)],
    ["Policy", answer.policy],
    ...others.map((row): Fact => {
      const sure = row.probability === null ? "" : ` at ${probabilityText(row.probability)}`;
      return [`${row.engine}${row.shadow_of ? " (shadow)" : ""} said`, `${answerName(row)}${sure}`];
    }),
  );
  return html`<p class="headline">${answerName(answer)}${judged}</p>${barsHtml(answer, asked)}${htmlOf([known])}`;
}

function thresholdWords({ threshold, probability, band, value }: FullAnswer): string | false {
  if (threshold === null || probability === null) return false;
  const guard = GUARD_BANDS.includes(band!);
  const margin = (guard ? probabilityOfYes({ value: value!, probability }) : probability) - threshold;
  const side =
    margin === 0 ? "exactly on it" : `${Number(Math.abs(margin).toPrecision(3))} ${margin > 0 ? "above" : "below"} it`;
  return `${probabilityText(threshold)}${guard ? " for yes, to quarantine" : ""}. This is ${side}.`;
}

function barsHtml({ probabilities, type, value, threshold, band }: FullAnswer, asked: Asked | undefined): HtmlValue {
  if (!probabilities || probabilities.length !== asked?.outcomes.length) return false;
  const sum = probabilities.reduce((total, one) => total + one, 0);
  const all = asked.outcomes.map((outcome, at) => ({ outcome, share: probabilities[at]! / sum }));
  const shown =
    type === "choice" || all.length > 11
      ? all
          .filter(({ share }) => share > 0)
          .sort((a, b) => b.share - a.share)
          .slice(0, MOST_BARS)
      : all;
  const judged = GUARD_BANDS.includes(band ?? "") ? "true" : value;
  const bars = shown.map(({ outcome, share }) => {
    const at = `${fixed(100 * (threshold ?? 0), 2)}%`;
    const line =
      outcome === judged &&
      threshold !== null &&
      html`<line x1="${at}" x2="${at}" y1="-2" y2="20" stroke="${colour("ink")}" stroke-width="2"/>`;
    const fill = colour(outcome === value ? "series-0" : "baseline");
    return html`<span>${outcomeName(type, outcome)}</span><svg aria-hidden="true"><rect y="3" width="100%" height="12" fill="${colour("panel")}"/><rect y="3" width="${fixed(100 * share, 2)}%" height="12" fill="${fill}"/>${line}</svg><span>${shareWords(share)}</span>`;
  });
  const notes = [
    threshold !== null && "The upright line is the threshold.",
    shown.length < all.length && `Not shown: ${count(all.length - shown.length, "less likely option")}.`,
  ].filter(Boolean);
  return html`<div class="bars">${bars}</div>${notes.length > 0 && htmlOf([note(notes.join(" "))])}`;
}

function shareWords(share: number): string {
  if (share > 0 && share < 0.001) return "< 0.1%";
  return share < 1 && share > 0.999 ? "> 99.9%" : percent(share);
}

function keepHtml({ files }: Session, id: string, inputs: Inputs): Html {
  const buttons = html`<p class="row">${postButton("/keep", { id, to: "cases" }, "Add to cases")}${postButton("/keep", { id, to: "contract" }, "Add to contract")}</p>
<p class="note">A case goes to <code>${files.cases}</code> with its state and any labels. The contract <code>${files.contract}</code> will expect the label, or this answer if there is none.</p>`;
  const lacking = html`<p class="note">Its inputs are not on record, so it cannot go in a case file or a contract.</p>`;
  return html`<section><h2>Keep it</h2>${isKeepable(inputs) ? buttons : lacking}</section>`;
}

function courseHtml(decision: DecisionRow, action: string | undefined): Html {
  const { deadline_ms, deadline_missed, sample_probability: chance, calls } = decision;
  const path = calls.map((call, at) => [
    `${at + 1}.\u00a0${call.engine}`,
    call.model ?? UNKNOWN,
    call.code ?? call.status,
    milliseconds(call.latency_ms),
    call.input_tokens === null ? UNKNOWN : whole(call.input_tokens),
    dollars(call.cost_usd),
  ]);
  return htmlOf([
    section("What happened", [
      path.length > 0 && table(["Call", "Model", "Result", "Latency", "Tokens in", "Cost"], path, [0, 1, 2]),
      facts(
        ["Action", action ?? "none recorded"],
        ["Deadline", deadline_ms !== null && `${milliseconds(deadline_ms)}, ${deadline_missed ? "missed" : "met"}`],
        ["Audit", chance !== null && `drawn, with a chance of ${plainPercent(chance)}`],
        ["Phase", decision.phase],
        ["Case", decision.case_id],
        ["Decision", decision.decision_id],
      ),
    ]),
  ]);
}
