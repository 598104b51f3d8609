import { isAccepted } from "../../core/band.js";
import { count, dollars, percent, points, UNKNOWN, whole } from "../../core/format.js";
import { groupBy } from "../../core/group.js";
import { own } from "../../core/json.js";
import type { Policy } from "../../policy/lock.js";
import { isLabelled } from "../../run/metrics.js";
import type { Run } from "../../run/run.js";
import { type Block, type Blocks, note, section, table, text } from "../blocks.js";
import { type Curve, drawCoverage } from "../charts/coverage.js";
import { coverageStops, type Stop } from "../coverage.js";
import { rankingPromise } from "../kinds.js";
import { isPlainThreshold, verdictsOf } from "../locked.js";
import { type Html, html } from "../page/html.js";
import { engineName } from "../page/render.js";
import { type Entry, engineCell, type QuestionSubject, type Subject } from "../subject.js";
import { boundPercent, listed, probabilityText } from "../words.js";

/** Where a slider starts when no threshold is locked. */
const FIRST_THRESHOLD = 0.9;

interface Tunable extends Curve {
  readonly usdPer1k: number | null;
  /** Set when the policy in force is one of the stops. */
  readonly policy?: Policy;
}

export function thresholdsSection(question: QuestionSubject, { run }: Subject): Block | undefined {
  const { id, ranked, locked } = question;
  const curves = ranked
    .filter(({ isBaseline, result }) => !isBaseline && result.ece !== null)
    .map((entry) => tunable(entry, run, locked.policies));
  if (curves.length === 0) return undefined;
  const targets = locked.policies[0]?.targets ?? own(run.plan.policies, id);
  const marked = curves.flatMap((curve) => curve.locked ?? []);
  const key = [
    "A lower threshold acts on more cases, and on more wrong answers.",
    marked.some(({ certified }) => certified) && "◆ is the certified policy.",
    marked.some(({ certified }) => !certified) && "◇ is validated on a holdout, and not certified.",
    marked.length === 0 && "No point here is certified.",
  ]
    .filter(Boolean)
    .join(" ");
  const chart = {
    name: [id, "error-coverage"],
    title: `Error against coverage: ${id}`,
    subtitle: key,
    draw: (width: number) => drawCoverage(curves, targets?.guard ? undefined : targets?.max_error, width),
  };
  const costKey =
    targets?.review_cost === undefined
      ? "Cost is that of all calls, for every 1,000 answers acted on."
      : `Cost is for 1,000 cases: the calls, and ${dollars(targets.review_cost)} for each case handed over.`;
  return section("When to act on an answer", [
    note(key),
    { kind: "charts", charts: [chart] },
    { kind: "control", markup: html`${curves.map((curve, n) => slider(curve, n, targets?.review_cost))}` },
    note(
      `A threshold picked by eye is not certified: its figures describe these cases, and tend to flatter it on new ones. ${costKey}${locked.policies.length === 0 ? " To certify one, run sureline calibrate and then sureline report." : ""}`,
    ),
    ...policyBlocks(question),
  ]);
}

function tunable({ engine, series, result, rows }: Entry, run: Run, policies: readonly Policy[]): Tunable {
  const policy = policies.find((one) => one.engine === engine && one.status !== "advisory" && !one.guard);
  const plain = policy && isPlainThreshold(policy) ? policy : undefined;
  const stops = coverageStops(rows, plain?.threshold ?? undefined);
  const curve = { engine, series, stops, usdPer1k: result.usd_per_1k, policy: plain };
  if (!policy) return curve;
  const labelled = rows.filter(isLabelled);
  const verdicts = verdictsOf(policy, run, engine, labelled);
  const taken = labelled.filter((_, at) => isAccepted(verdicts[at]!));
  if (taken.length === 0) return curve;
  const error = taken.filter(({ correct }) => !correct).length / taken.length;
  const certified = policy.status === "certified";
  return { ...curve, locked: { coverage: taken.length / labelled.length, error, certified } };
}

function slider({ engine, series, stops, usdPer1k, policy }: Tunable, curve: number, reviewCost?: number): Html {
  const cost = ({ coverage }: Stop): number | null => {
    if (usdPer1k === null) return null;
    return reviewCost === undefined ? usdPer1k / coverage : usdPer1k + 1000 * (1 - coverage) * reviewCost;
  };
  const status = ({ threshold }: Stop): string => {
    if (threshold !== policy?.threshold) return "Not certified";
    return policy.status === "certified" ? "Certified" : "Validated only";
  };
  const figures = stops.map((stop) => [
    status(stop),
    probabilityText(stop.threshold),
    percent(stop.coverage),
    percent(stop.error),
    `${points(stop.interval[0])}–${points(stop.interval[1])}`,
    dollars(cost(stop)),
  ]);
  const start = Math.max(
    0,
    stops.findLastIndex(({ threshold }) => threshold >= (policy?.threshold ?? FIRST_THRESHOLD)),
  );
  const figure = (at: number): Html => html`<span data-figure="${at}">${figures[start]![at]}</span>`;
  return html`<div class="slider ${series}${figures[start]![0] === "Certified" && " certified"}" data-curve="${curve}" data-stops="${figures.map((stop) => stop.join("|")).join(";")}">
<div>${engineName(engine, series)}</div>
<input type="range" max="${stops.length - 1}" value="${start}" aria-label="Threshold of ${engine}" autocomplete="off" disabled>
<div><small>Threshold</small>${figure(1)}</div>
<div><small>Coverage</small>${figure(2)}</div>
<div><small>Error (95% CI)</small>${figure(3)} <small class="inline">(${figure(4)})</small></div>
<div><small>Cost</small>${figure(5)}</div>
<div class="status">${figure(0)}</div>
</div>`;
}

export function policyBlocks({ entries, locked }: QuestionSubject): Blocks {
  const applied = locked.policies.filter(({ status }) => status !== "advisory");
  const advisory = locked.policies.filter(({ status }) => status === "advisory");
  const rows = applied.map((policy) => {
    const entry = entries.find(({ engine }) => engine === policy.engine);
    const status = policy === locked.chosen ? `${policy.status}, chosen` : policy.status;
    return [
      entry ? engineCell(entry, status) : { text: policyName(policy), detail: status },
      thresholdsOf(policy),
      { text: percent(policy.coverage), detail: `of ${count(policy.cases, policy.unit)}` },
      policy.guard ? UNKNOWN : `${whole(policy.errors)} of ${whole(policy.accepted)}`,
    ];
  });
  const promises = [...groupBy(applied, promiseOf)];
  return [
    rows.length > 0 && table(["In the lock", "Threshold", "Coverage", "Wrong"], rows),
    ...promises.map(([promise, policies]) =>
      text(promises.length > 1 ? `${listed(policies.map(policyName), Infinity)}: ${promise}` : promise),
    ),
    ...[...groupBy(advisory, ({ reason }) => reason)].map(([reason, policies]) =>
      note(`No threshold for ${listed(policies.map(policyName))}. ${reason ?? ""}`),
    ),
  ];
}

/** A cascade that calibration put together has only its stages for a name. */
export function policyName({ engine, stages, pooled }: Policy): string {
  return pooled ? stages.map((stage) => stage.engine).join(" → ") : engine;
}

/** What may be said of a policy that is not advisory. */
export function promiseOf(policy: Policy): string {
  if (policy.ranking) return rankingPromise(policy);
  const { guard, error_bound, confidence_level, unit, stages, status } = policy;
  const level = `at ${boundPercent(confidence_level, Math.floor)} confidence, if traffic resembles these cases${unit === "group" ? ", each group counting once" : ""}`;
  if (guard) {
    return `At most ${boundPercent(guard.false_positive_bound, Math.ceil)} of true noes and at least ${boundPercent(guard.recall_bound, Math.floor)} of true yeses are quarantined, ${level}.`;
  }
  if (error_bound === null) return "It passed its checks, with no bound on its error.";
  const basis = status === "validated" ? "Going by the holdout alone, at" : "At";
  const own = stages.some(({ lines }) => lines.some(({ option }) => option !== null));
  return `${basis} most ${boundPercent(error_bound, Math.ceil)} of the answers acted on are wrong, ${level}.${own ? " Some answers have a target of their own." : ""}`;
}

export function thresholdsOf({ stages, guard, ranking, targets }: Policy): string {
  if (ranking) return "none: it reranks";
  if (guard) return `warn ${probabilityText(guard.warn)}, quarantine ${probabilityText(guard.quarantine)}`;
  const each = stages.map(({ lines }) =>
    lines.some(({ option }) => option !== null) ? "by answer" : thresholdText(lines[0]?.threshold ?? null),
  );
  return each.join(" → ") + (targets.min_margin ? `, margin ${targets.min_margin}` : "");
}

export function thresholdText(threshold: number | null): string {
  return threshold === null ? "none" : probabilityText(threshold);
}
