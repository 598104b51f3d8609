import { join } from "node:path";
import { inputError, usageError } from "../../core/errors.js";
import { sameFile } from "../../core/files.js";
import { count, whole } from "../../core/format.js";
import { own } from "../../core/json.js";
import { quoted, suggest } from "../../core/nearest.js";
import { requirePath } from "../../core/options.js";
import { MOST_UNAVAILABLE } from "../../run/engine-result.js";
import { isAnswered } from "../../run/metrics.js";
import type { Observation } from "../../run/observation.js";
import { isOutage } from "../../run/observation.js";
import { isQuery } from "../../run/ranking.js";
import { openRun, type Run } from "../../run/run.js";
import { differs } from "./difference.js";
import { DISAGREEMENTS_FILE, isReplaceable, readLabels, writeDisagreements } from "./disagreements.js";
import { withGuardRates } from "./guard.js";
import { failLevel, judgeQuestion, overall } from "./judge.js";
import type { LockOutcome } from "./lock.js";
import { type Contestant, matchCases, type Pair, pairsOf } from "./pairs.js";
import type { QuestionVerdict, UpgradeEngine, UpgradeOptions, UpgradeReport } from "./results.js";

const DEFAULT_MARGIN = 0.02;

export async function runUpgrade(options: UpgradeOptions): Promise<UpgradeReport> {
  const { margin = DEFAULT_MARGIN } = options;
  if (!(margin >= 0 && margin < 1)) {
    throw usageError("margin", `${margin} is out of range.`, "Give a share below 1, such as 0.02 for 2 points.");
  }
  if (options.newLock !== undefined && options.lock === undefined) {
    throw usageError("--new-lock", "there is no lock to carry over.", "Give the deployed one as --lock.");
  }
  if (options.lock !== undefined) requirePath("lock", options.lock);
  const [from, to] = await contestants(options);
  const ids = questionIds(from.run, to.run, options.questions);
  const matches = matchCases(from.run, to.run, ids);
  if (matches.size === 0) {
    throw inputError(`${from.run.folder} and ${to.run.folder}`, "they share no case.", "Bench both on the same cases.");
  }
  const labels = options.labels === undefined ? undefined : await readLabels(options.labels, to.run);
  const relabelled = (pair: Pair): Pair =>
    pair.label ? pair : { ...pair, label: labels?.get(pair.case.key)?.get(pair.question.id) };
  const pairs = ids.map((id) => pairsOf(from, to, id, matches).map(relabelled));

  const engines = { from: describe(from, pairs, "from"), to: describe(to, pairs, "to") };
  // A lock judges a guard at its own thresholds.
  const guards = ids.filter(
    (id) => options.lock === undefined && [from, to].some(({ run }) => own(run.plan.policies, id)?.guard),
  );
  const tests = ids.length * (options.lock === undefined ? 1 : 2) + 2 * guards.length;
  const terms = { margin, level: failLevel(tests), incomplete: engines.from.incomplete || engines.to.incomplete };
  const judged = ids.map((id, at) => {
    const one = judgeQuestion(id, pairs[at]!, terms);
    return guards.includes(id) && !terms.incomplete ? withGuardRates(one, pairs[at]!, terms) : one;
  });
  let locked: LockOutcome = { questions: judged, newLock: null, warnings: [] };
  if (options.lock !== undefined && !terms.incomplete) {
    const setting = { path: options.lock, from, to, margin, level: terms.level };
    locked = await (await import("./lock.js")).tryLock(setting, judged, pairs, options.newLock);
  }
  const { questions, newLock: new_lock } = locked;
  const remarked = [
    ...from.run.warnings,
    ...to.run.warnings,
    ...remarks(from, to, engines, judged, pairs.flat()),
    ...locked.warnings,
  ];
  const warnings = [...new Set(remarked)];
  const open = pairs.flat().filter((pair) => !pair.label && differs(pair));
  const disagreements = terms.incomplete ? null : await offerDisagreements(open, from, to, options, warnings);
  return { v: 1, verdict: overall(questions), ...engines, margin, questions, disagreements, new_lock, warnings };
}

async function contestants(options: UpgradeOptions): Promise<[from: Contestant, to: Contestant]> {
  const [first, second = first] = typeof options.run === "string" ? [options.run] : options.run;
  const fromRun = await openRun(first);
  const toRun = sameFile(first, second) ? fromRun : await openRun(second);
  const pick = (run: Run, side: "from" | "to"): Contestant => {
    const names = run.plan.engines.map(({ name }) => name);
    const name = options[side] ?? (names.length === 1 ? names[0] : undefined);
    if (name === undefined) throw usageError(`--${side}`, "no engine is named.", suggest("", names));
    return { run, engine: run.engine(name).name };
  };
  const [from, to] = [pick(fromRun, "from"), pick(toRun, "to")];
  if (fromRun === toRun && from.engine === to.engine) {
    throw fromRun.plan.engines.length === 1
      ? usageError(first, "this run has only one engine.", "Add the candidate with `bench`, or give a second run.")
      : usageError("--from and --to", "they name the same answers.", "Name two engines, or give a second run.");
  }
  return [from, to];
}

function questionIds(from: Run, to: Run, wanted: readonly string[] | undefined): string[] {
  const ids = [...new Set(wanted?.length ? wanted : [...from.questionIds, ...to.questionIds])];
  for (const run of [from, to]) {
    const known = new Set(run.questionIds);
    const stray = ids.find((id) => !known.has(id));
    if (stray === undefined) continue;
    const remedy = `Choose shared questions with --questions. ${suggest(stray, [...known])}`;
    throw inputError(run.folder, `this run has no question ${quoted(stray)}.`, remedy);
  }
  return ids;
}

function describe(
  { run, engine }: Contestant,
  pairs: readonly (readonly Pair[])[],
  side: "from" | "to",
): UpgradeEngine {
  const byQuestion = pairs.map((ofQuestion) => ofQuestion.flatMap((pair) => pair[side]));
  const models = new Set<string>();
  for (const rows of byQuestion) for (const { answer } of rows) if (answer.model) models.add(answer.model);
  // A baseline that never answers would make any candidate look good.
  const silent = (rows: readonly Observation[]): boolean =>
    side === "from" && rows.length > 0 && !rows.some(isAnswered);
  // A failed query keeps its original order, and so would earn a score that is not the engine's.
  const isMissed = (row: Observation): boolean => isOutage(row) || (isQuery(row) && !isAnswered(row));
  const incomplete = byQuestion.some(
    (rows) => silent(rows) || rows.filter(isMissed).length > MOST_UNAVAILABLE * rows.length,
  );
  return { engine, run: run.folder, models: [...models], incomplete };
}

function* remarks(
  from: Contestant,
  to: Contestant,
  engines: Pick<UpgradeReport, "from" | "to">,
  questions: readonly QuestionVerdict[],
  pairs: readonly Pair[],
): Generator<string> {
  for (const { engine, models } of Object.values(engines)) {
    if (models.length > 1)
      yield `${engine}: more than one model answered, and the verdict mixes them: ${models.join(", ")}.`;
  }
  for (const side of ["from", "to"] as const) {
    const again = pairs.reduce((sum, pair) => sum + pair[side].filter((row) => row.replaced).length, 0);
    if (again > 0)
      yield `${engines[side].engine}: ${count(again, "answer")} came only when asked again after a bad reply.`;
  }
  for (const { question, cases, differing, to_label } of questions) {
    const planned = Math.max(...[from, to].map(({ run, engine }) => run.plannedCases(engine, question)));
    const k = to.run.rankingOf(question)?.k;
    if (k !== undefined) {
      yield `${question} is a ranking, so its figures are NDCG@${k}, on ${whole(cases)} of its ${count(planned, "query", "queries")}.`;
    } else if (cases < planned) yield `Only ${whole(cases)} of ${count(planned, "case")} were put to both engines.`;
    if (to_label > 0 && to_label < differing) {
      const share = `${whole(differing - to_label)} of ${count(differing, "disagreement")}`;
      yield `${question}: ${share} have a label, and are taken for a random sample of them.`;
    }
  }
}

async function offerDisagreements(
  open: readonly Pair[],
  from: Contestant,
  to: Contestant,
  { out, labels, includeText }: UpgradeOptions,
  warnings: string[],
): Promise<UpgradeReport["disagreements"]> {
  if (out === undefined && (open.length === 0 || labels !== undefined)) return null;
  const path = out ?? join(to.run.folder, DISAGREEMENTS_FILE);
  if (!(await isReplaceable(path))) {
    if (out !== undefined) throw usageError(path, "it holds labels or other work.", "Choose another --out.");
    warnings.push(`${path} has been edited, so it was kept. To use its labels, give it as --labels.`);
    return null;
  }
  const context = { run: to.run, from: from.engine, to: to.engine, includeText };
  return { path, cases: await writeDisagreements(path, open, context, warnings) };
}
