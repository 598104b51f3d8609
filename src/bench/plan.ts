import { createHash } from "node:crypto";
import type { Engine } from "../core/engine.js";
import { hashOf, stateHash, wasTrainedOn } from "../core/identity.js";
import { prepareIfAny, prepareQuestions } from "../core/prepare.js";
import type { Questions } from "../core/question.js";
import { VERSION } from "../core/version.js";
import { engineRecord } from "../journal/events.js";
import { type Plan, type RunCase, type RunEngine, type RunQuestion, startsCase } from "../run/plan.js";
import { seededRandom } from "../stats/random.js";
import type { Case } from "../suite/case.js";
import { labelReaders } from "../suite/labels.js";
import type { Suite } from "../suite/load.js";

export function planRun(
  suite: Suite,
  engines: readonly Engine[],
  settings: Pick<Plan, "repeats" | "seed" | "source" | "warnings">,
): Plan {
  const { questions, positionsOf } = questionTable(suite);
  const keyOf = caseKeys();
  const cases = suite.cases.map((one): RunCase => {
    const state_hash = one.state === undefined ? null : stateHash(one.state, one.images);
    const { id, kind, group, candidate, labels } = one;
    const key = keyOf(one, state_hash);
    return { id, key, state_hash, kind, group, candidate, questions: positionsOf(one.questions), labels };
  });
  return {
    name: suite.name,
    sureline: VERSION,
    written_at: new Date().toISOString(),
    ...settings,
    dataset_hash: datasetHash(cases),
    notes: suite.notes ?? {},
    policies: Object.fromEntries(suite.policies),
    engines: engines.map((engine) => runEngine(engine, cases, suite)),
    questions,
    cases,
  };
}

/**
 * Positions of the cases in a shuffled order, since files are often sorted by label and runs get cut short. A case's
 * place follows from its key, so `limit` keeps drawing the same cases while others are edited. A query's candidates
 * stay together, and count as one case.
 */
export function shuffledOrder({ cases, seed }: Plan, limit = Infinity): Uint32Array {
  const leads = new Map<string, string>();
  const draws = cases.map(({ key, candidate }) => {
    if (candidate?.position === 0) leads.set(candidate.query, key);
    const drawn = (candidate && leads.get(candidate.query)) ?? key;
    return seededRandom(Number.parseInt(drawn.slice(0, 8), 16) ^ seed)();
  });
  const order = Uint32Array.from(cases.keys()).sort((a, b) => draws[a]! - draws[b]!);
  if (limit >= cases.length) return order;
  const firstLeftOut = order.filter((at) => startsCase(cases[at]!))[limit];
  return firstLeftOut === undefined ? order : order.subarray(0, order.indexOf(firstLeftOut));
}

function questionTable(suite: Suite): { questions: RunQuestion[]; positionsOf(set: Questions): readonly number[] } {
  const questions: RunQuestion[] = [];
  const known = new Map<string, number>();
  const sets = new Map<Questions, number[]>();
  const shared = prepareIfAny(suite.questions);
  function positionsOf(set: Questions): readonly number[] {
    let positions = sets.get(set);
    if (positions) return positions;
    const k = suite.rankings?.find((ranking) => ranking.questions === set)?.k;
    positions = prepareQuestions(set).map(({ id, hash, type, outcomes, instructions, descriptions }) => {
      if (!known.has(hash + id)) {
        const wording = (k || shared.some((question) => question.hash === hash)) && { instructions, descriptions };
        const first_level = labelReaders(set).get(id)?.rules.first_level;
        known.set(hash + id, questions.length);
        questions.push({ id, hash, type, outcomes, ...wording, first_level, ranking: k ? { k } : undefined });
      }
      return known.get(hash + id)!;
    });
    sets.set(set, positions);
    return positions;
  }
  return { questions, positionsOf };
}

/** Identical cases are told apart by how many came before them, so each is asked and counted. */
function caseKeys(): (one: Case, stateHash: string | null) => string {
  const occurrences = new Map<string, number>();
  return ({ id, eligible }, state) => {
    const content = state === null ? hashOf([id, eligible]) : eligible ? hashOf([state, eligible]) : state;
    const earlier = occurrences.get(content) ?? 0;
    occurrences.set(content, earlier + 1);
    return earlier === 0 ? content : hashOf([content, earlier]);
  };
}

function datasetHash(cases: readonly RunCase[]): string {
  const lines = cases
    .map(({ key, labels, group, candidate }) => {
      const place = candidate ? ` ${candidate.position} ${candidate.gain}` : "";
      return `${key}${JSON.stringify([labels, group])}${place}\n`;
    })
    .sort();
  const hash = createHash("sha256");
  for (let start = 0; start < lines.length; start += 1000) hash.update(lines.slice(start, start + 1000).join(""));
  return hash.digest("hex").slice(0, 16);
}

function runEngine(engine: Engine, cases: readonly RunCase[], suite: Suite): RunEngine {
  const { trainedOn } = engine;
  if (!trainedOn) return engineRecord(engine);
  const seen = cases.filter((_, at) => wasTrainedOn(trainedOn, suite.cases[at]!));
  return { ...engineRecord(engine), seen: seen.map(({ key }) => key) };
}
