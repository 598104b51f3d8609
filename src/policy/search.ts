import { percent } from "../core/format.js";
import { routeOf } from "../engines/wrappers/cascade.js";
import type { RunEngine, RunQuestion } from "../run/plan.js";
import type { Run } from "../run/run.js";
import { fewestCases } from "../stats/checkpoints.js";
import { type Contender, certifyCascades, expenseOf, pairsOf } from "./cascade-search.js";
import { arePriced, frontierOf, ranked } from "./choice.js";
import { type Evidence, evidenceOf, isAcceptable } from "./evidence.js";
import { certifyGuard } from "./guard.js";
import { validateOnHoldout } from "./holdout.js";
import { laddersOf, rulesOf } from "./ladder.js";
import { certifyLines, type Fit } from "./lines.js";
import type { Candidate, Look, Policy, Targets } from "./lock.js";
import { countLook, type Looks, riskOfLook } from "./looks.js";
import { policyOf, type Setting } from "./policy.js";
import { lineTargets } from "./targets.js";
import { temperatureOf } from "./temperature.js";

const OFFERED_TARGETS = [0.01, 0.02, 0.05, 0.1, 0.2];

/** At this level or below, a certificate is as likely to be false as true. */
const WORTHLESS_LEVEL = 0.5;

export interface Scope {
  readonly engines: readonly RunEngine[];
  /** The user named the engines, so a baseline among them is meant. */
  readonly named: boolean;
  readonly cascades: boolean;
}

/** All that one calibration found for one question. */
export interface Search {
  readonly question: RunQuestion;
  /** One for each engine, then the best cascade if there is one. */
  readonly policies: readonly Policy[];
  readonly chosen: Policy | undefined;
  readonly frontier: Candidate[];
  readonly looks: Looks;
  /** False when the choice had to go by coverage, for want of a price. */
  readonly priced: boolean;
}

/**
 * Fits every engine and cascade for a question. They share one risk, so all that they certify holds at once, and the
 * choice among them costs nothing more. Engines that cannot be certified whatever their labels take no share.
 */
export function searchQuestion(
  run: Run,
  question: RunQuestion,
  targets: Targets,
  scope: Scope,
  earlier: readonly Look[],
): Search {
  const evidence = evidenceIn(run, question, scope);
  const searched = evidence.filter(({ obstacle }) => obstacle === null);
  const stackable = scope.cascades && hasOneLine(targets, question) ? searched.filter(isOneModel) : [];
  const cascades = stackable.length > 1;
  const datasetHash = run.plan.dataset_hash;
  const half = riskOfLook(targets) / 2;
  const riskOfEngine = (cascades ? half : riskOfLook(targets)) / searched.length;
  const tooFew = searched.every((one) => hasTooFew(one, question, targets, riskOfEngine));
  const looks = countLook(earlier, searched, { targets, datasetHash, cascades, tooFew });
  const setting = { question, targets, datasetHash, level: looks.level };

  const contenders: Contender[] = [];
  const singles = evidence.map((one) => {
    const obstacle = one.obstacle ?? wornOut(looks);
    const fit = obstacle === null ? fitEngine(one, targets, riskOfEngine) : blocked(one, obstacle);
    const policy = enginePolicy(one, fit, setting, obstacle === null ? riskOfEngine : null);
    if (fit.ladders && stackable.includes(one))
      contenders.push({ evidence: one, ladders: fit.ladders, expense: policy });
    return policy;
  });
  const pairs = pairsOf(contenders);
  const found = pairs.flatMap((pair) => certifyCascades(pair, setting, half / pairs.length));
  const ranking = ranked([...singles.filter(({ status }) => status !== "advisory"), ...found]);
  const best = ranking.find(({ pooled }) => pooled);
  return {
    question,
    policies: best ? [...singles, best] : singles,
    chosen: ranking[0],
    frontier: frontierOf(ranking),
    looks,
    priced: arePriced(ranking),
  };
}

export function evidenceIn(run: Run, question: RunQuestion, scope: Scope): Evidence[] {
  return scope.engines.map((engine) => {
    const one = evidenceOf(run, engine, question.id);
    return { ...one, obstacle: whyPassedOver(engine, scope) ?? one.obstacle };
  });
}

/** Testing a baseline spends risk on what nobody means to ship. No label has a say in this. */
function whyPassedOver({ provider }: RunEngine, { engines, named }: Scope): string | undefined {
  if (named || engines.length === 1) return undefined;
  if (provider === "majority")
    return "A baseline, so it was not searched. Name it in --engines if you mean to ship it.";
  const others = engines.filter((one) => one.provider !== "majority" && one.provider !== "lexical");
  if (provider !== "lexical" || others.length === 0 || !others.every(({ out_of_fold }) => out_of_fold))
    return undefined;
  return `A baseline, not searched until ${others[0]!.name} can be. Name it in --engines if you mean to ship it.`;
}

/** Whether no threshold could pass, even with every answer right. */
function hasTooFew({ sample }: Evidence, { outcomes }: RunQuestion, targets: Targets, risk: number): boolean {
  if (targets.guard || targets.method === "holdout") return false;
  return lineTargets(targets, outcomes).every(
    ({ max_error }) => sample.length < fewestCases({ maxError: max_error, risk }),
  );
}

function hasOneLine(targets: Targets, { outcomes }: RunQuestion): boolean {
  return targets.method !== "holdout" && !targets.guard && lineTargets(targets, outcomes)[0]!.option === null;
}

function isOneModel({ engine, stages }: Evidence): boolean {
  return stages.length === 1 && stages[0]!.engine === engine.name;
}

export function wornOut({ level, overlapping }: Looks): string | null {
  if (level > WORTHLESS_LEVEL) return null;
  return `After ${overlapping.length} looks at these cases, only ${percent(level)} confidence is left. Label fresh ones.`;
}

function blocked({ stages, sample }: Evidence, reason: string): Fit {
  return { stages, sample, shortfall: { reason, labelsNeeded: null } };
}

function fitEngine(evidence: Evidence, targets: Targets, risk: number): Fit {
  if (targets.method === "holdout") return validateOnHoldout(evidence, targets, risk);
  return (targets.guard ? certifyGuard : certifyLines)(evidence, targets, risk);
}

/** `risk` is null for an engine that was not searched. */
function enginePolicy(evidence: Evidence, fit: Fit, setting: Setting, risk: number | null): Policy {
  const { engine, unit, labelled, sample, stages } = evidence;
  const { targets, question } = setting;
  const route = routeOf(engine.details);
  const fitted = risk !== null && isOneModel(evidence);
  const later = sample.filter(({ answer }) => answer.status === "ok" && answer.engine !== stages[0]!.engine);
  const about = {
    engine: engine.name,
    unit,
    route: route && (structuredClone(route) as Policy["route"]),
    pooled: false,
    escalated: later.length / Math.max(1, sample.length),
    temperature: fitted && targets.temperature ? temperatureOf(evidence) : null,
    offers: fitted && hasOneLine(targets, question) ? offersOf(evidence, targets, risk) : [],
    ...expenseOf(labelled),
  };
  return policyOf(fit, about, setting, risk ?? 0);
}

function offersOf({ sample }: Evidence, targets: Targets, risk: number): Policy["offers"] {
  const rules = rulesOf(sample.filter((row) => isAcceptable(row, targets)));
  return [...new Set([...OFFERED_TARGETS, targets.max_error])]
    .sort((a, b) => a - b)
    .map((max_error) => ({
      max_error,
      coverage: laddersOf(rules, max_error, targets, risk).act.mostAccepted / sample.length,
    }));
}
