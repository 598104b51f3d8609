import { count, dollars, milliseconds, percent, secondOf, UNKNOWN, whole } from "../../../core/format.js";
import { DAY_MS } from "../../../core/units.js";
import type { AuditReport } from "../../../policy/audit/results.js";
import { auditAdvice, claimTable, findingsOf, policyHeading } from "../../../report/audit-words.js";
import { note, table, warning } from "../../../report/blocks.js";
import { FONT_SIZE } from "../../../report/charts/chart.js";
import { Html, type HtmlValue, html } from "../../../report/page/html.js";
import { htmlOf } from "../../../report/page/render.js";
import { seriesAt } from "../../../report/theme.js";
import { plainPercent } from "../../../report/words.js";
import type { Session } from "../session.js";
import type { Figures, Timeline } from "../timeline.js";
import { layout } from "./layout.js";
import { drawOverTime } from "./time-chart.js";

const MOST_ENGINES = 12;
const MOST_CHANGES = 20;
const CHART_WIDTH = 420;
const TONES = { holds: "good", broken: "bad", "too early": "unsure" };
const HEADLINES = { holds: "The lock holds", broken: "The lock is broken", "too early": "Too early to tell" };
const UNITS = [
  ["day", DAY_MS],
  ["hour", 3_600_000],
  ["minute", 60_000],
  ["second", 1000],
  ["millisecond", 1],
] as const;

type Measure = "decisions" | "p50" | "p95" | "usd_per_1k" | "accepted" | "missed";

export async function overviewPage(session: Session): Promise<string> {
  const { source, timeline, loadedAt } = session;
  const report = await source.audit();
  const warnings = htmlOf([...source.warnings, ...(report?.warnings ?? [])].map(warning));
  const decisions = timeline?.totals.reduce((sum, row) => sum + (row.shadow ? 0 : row.decisions), 0) ?? 0;
  const span = timeline && `From ${secondOf(timeline.first)} to ${secondOf(timeline.last)}. `;
  const heading = html`<h1>${count(decisions, "decision")}</h1><p class="byline">${span}Read at ${secondOf(loadedAt).slice(11)}. Times are UTC.</p>`;
  const audit = report
    ? auditCard(report, source.queue.waiting)
    : source.kind === "journal" && htmlOf([note("To audit a lock here, start the viewer with --lock.")]);
  return layout(session, "/", "Overview", [heading, warnings, audit, timeline && traffic(timeline)]);
}

function auditCard(report: AuditReport, waiting: number): Html {
  const policies = report.policies.map((policy) => {
    const { head, rows } = claimTable(policy);
    const flags = policy.flags.map(({ message }) => html`<p class="warning"><b>Flag</b> ${message}</p>`);
    const findings = findingsOf(policy).map((line) => html`<li>${line}</li>`);
    const figures = rows.length > 0 && htmlOf([table(head, rows, [0, 1])]);
    return html`<p><b>${policyHeading(policy)}</b></p>${figures}<ul>${findings}</ul>${flags}`;
  });
  const next = waiting > 0 && html`<p><a class="button primary" href="/label">Label ${count(waiting, "draw")}</a></p>`;
  const verdict = html`<p class="headline ${TONES[report.verdict]}" id="verdict">${HEADLINES[report.verdict]}</p>`;
  return html`<section class="card"><h2>Audit</h2>${verdict}<p>${auditAdvice(report)}</p>${next}${policies}</section>`;
}

function traffic(full: Timeline): Html {
  const timeline = { ...full, changes: full.changes.slice(-MOST_CHANGES) };
  const engines = timeline.totals.slice(0, MOST_ENGINES);
  const [unit, length] = UNITS.find(([, size]) => size <= timeline.step)!;
  const each = timeline.step === length ? unit : count(timeline.step / length, unit);
  const chart = (title: string, detail: string, measures: readonly Measure[], format: (value: number) => string) =>
    chartHtml(title, detail, engines, timeline, measures, format);
  const charts = [
    chart("Volume", `Decisions in each ${each}`, ["decisions"], (value) => (value % 1 ? "" : whole(value))),
    chart("Latency", "Median, and 95th percentile dashed, on a log scale", ["p50", "p95"], (value) => `${value} ms`),
    chart("Acceptance", "Of gated answers", ["accepted"], plainPercent),
    chart("Cost", "For 1,000 decisions, where it is known", ["usd_per_1k"], dollars),
    chart("Deadline misses", "Of decisions that had a deadline", ["missed"], plainPercent),
  ];
  const changes = timeline.changes.map(
    ({ engine, model, ms }) => html`<li>${secondOf(ms)}: ${engine} answers as <b>${model}</b></li>`,
  );
  const more = timeline.totals.length > MOST_ENGINES && note(`Only the ${MOST_ENGINES} busiest engines are shown.`);
  const marked =
    changes.length > 0 &&
    html`<section><h2>Model changes</h2><p class="note">Marked by number on the charts.</p><ol>${changes}</ol></section>`;
  return html`<section><h2>Traffic</h2>${htmlOf([engineTable(engines), more])}<div class="charts">${charts}</div></section>${marked}`;
}

function engineTable(engines: readonly Figures[]): ReturnType<typeof table> {
  const rows = engines.map((row, at) => [
    { text: row.engine, series: seriesAt(at), detail: row.shadow ? "shadow" : undefined },
    whole(row.decisions),
    percent(row.accepted),
    milliseconds(row.p50),
    milliseconds(row.p95),
    { text: dollars(row.usd_per_1k), detail: row.unpriced > 0 ? `${whole(row.unpriced)} unknown` : undefined },
    percent(row.missed),
  ]);
  const head = ["Engine", "Decisions", "Accepted", "p50", "p95", "Cost for 1,000", "Deadline missed"];
  const isUsed = (_: unknown, column: number): boolean => rows.some((row) => row[column] !== UNKNOWN);
  return table(
    head.filter(isUsed),
    rows.map((row) => row.filter(isUsed)),
  );
}

function chartHtml(
  title: string,
  detail: string,
  engines: readonly Figures[],
  timeline: Timeline,
  measures: readonly Measure[],
  format: (value: number) => string,
): HtmlValue {
  const { first, last, step } = timeline;
  // The first and last buckets are cut short, and would read as a rise and a collapse in volume.
  const isPartial = ({ ms }: Figures): boolean => last - first > 5 * step && (ms! < first || ms! + step > last);
  // The busiest engine is drawn last, so that a shadow with the same volume does not cover it.
  const points = [...engines.entries()]
    .reverse()
    .flatMap(([at, { engine }]) =>
      measures.flatMap((measure) =>
        timeline.buckets
          .filter(
            (row) => row.engine === engine && row[measure] !== null && !(measure === "decisions" && isPartial(row)),
          )
          .map((row) => ({ ms: row.ms!, value: row[measure]!, series: seriesAt(at), dashed: measure === "p95" })),
      ),
    );
  if (points.length === 0) return false;
  const caption = html`<figcaption><b>${title}</b><small>${detail}</small></figcaption>`;
  if (points.every(({ value }) => value === 0)) return html`<figure>${caption}<p>${format(0)} throughout.</p></figure>`;
  const { width, height, content } = drawOverTime(points, timeline, format, CHART_WIDTH, measures.includes("p95"));
  return html`<figure>${caption}<svg viewBox="0 0 ${width} ${height}" role="img" aria-label="${title} over time" fill="currentColor" font-size="${FONT_SIZE}" text-anchor="middle">${new Html(content)}</svg></figure>`;
}
