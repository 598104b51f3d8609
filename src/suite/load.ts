import { inputError } from "../core/errors.js";
import { likenessHash } from "../core/identity.js";
import { quoted, suggest } from "../core/nearest.js";
import type { Questions } from "../core/question.js";
import { listColumns } from "../formats/records/records.js";
import { linkedUnits, splitUnits } from "../stats/split.js";
import type { Case } from "./case.js";
import { CaseReader } from "./case-reader.js";
import { caseSources, type ReadCases, readCases } from "./case-sources.js";
import { predictedAnswers } from "./prediction-file.js";
import { QuestionSet } from "./question-set.js";
import type { Ranking } from "./rankings.js";
import type { CaseMapping, SuiteConfig } from "./schema.js";
import { readSettings, type Settings } from "./settings.js";

export type { CaseInput, QuestionInput, SuiteConfig } from "./schema.js";

export interface Suite extends Omit<Settings, "config" | "locate" | "isBare"> {
  /** Sealed, with options filled in. Empty if every case has its own. */
  readonly questions: Questions;
  /** Not among `questions`. Each of their candidates is one of `cases`. */
  readonly rankings?: readonly Ranking[];
  readonly cases: readonly Case[];
  readonly train?: readonly Case[];
  /** When `train` is a share of the cases: the ids of both, in the file's order. */
  readonly rowIds?: readonly string[];
  /** Where the cases were read from. */
  readonly caseFile?: Pick<ReadCases, "records" | "columns">;
  /** The questions whose options come from the data. */
  readonly inferred?: readonly string[];
  /** Facts for reports, such as region and hardware. */
  readonly notes?: Record<string, string>;
  /** What was inferred, in sentences. */
  readonly assumptions: string[];
  readonly warnings: string[];
}

export interface LoadOptions {
  /** A file of training cases, relative to the working folder, or a share of the cases. It replaces the suite's. */
  readonly train?: string | number;
  /** False skips the cases, unless questions or options must be inferred from them. */
  readonly cases?: boolean;
}

/** Loads a suite from its YAML or JSON file, from a case file with evident columns, or from an object. */
export async function loadSuite(source: string | SuiteConfig, options: LoadOptions = {}): Promise<Suite> {
  return (await loadWithColumns(source, options)).suite;
}

/** `loadSuite`, with the columns that the cases were read from. `mapping` names columns of a bare case file. */
export async function loadWithColumns(
  source: string | SuiteConfig,
  options: LoadOptions,
  mapping?: CaseMapping,
): Promise<{ suite: Suite; read?: ReadCases; trained?: ReadCases }> {
  const settings = await readSettings(source, mapping);
  const { config, locate, isBare, ...named } = settings;
  const engines = [...settings.engines.values()];
  const onlyPredictions = engines.length > 0 && engines.every(({ provider }) => provider === "predictions");
  const set = new QuestionSet(config.questions ?? {}, (id) => locate(["questions", ...(id === undefined ? [] : [id])]));
  const reader = new CaseReader(set, !onlyPredictions, { assumptions: [], warnings: [] });
  const common = { ...named, rankings: set.rankings, notes: config.notes ?? undefined, ...reader.remarks };

  const needsLabels = set.inferred.length > 0 || (set.isOpen && config.cases !== undefined);
  if (options.cases === false && !needsLabels) {
    if (!set.isOpen && config.cases === undefined) checkPolicies(settings, set);
    return { suite: { ...common, questions: reader.settle(), cases: [] } };
  }

  const sources = caseSources(settings, options.train);
  const read = await readCases(reader, sources.cases, isBare ? settings.path : undefined);
  const trained = sources.train && (await readCases(reader, sources.train));
  const joinsAnswers = onlyPredictions && set.inferred.length > 0;
  const questions = reader.settle(joinsAnswers ? await predictedAnswers(settings, set.ids, set.inferred) : undefined);
  if (!reader.hasOwnQuestions) checkPolicies(settings, set);
  reader.remarks.warnings.push(...unlabelledWarnings(read, questions));
  const { cases } = read;
  const parts = sources.share === undefined ? { cases, train: trained?.cases } : split(cases, sources.share, settings);
  const caseFile = { records: read.records, columns: read.columns };
  return { suite: { ...common, questions, caseFile, inferred: set.inferred, ...parts }, read, trained };
}

function checkPolicies({ policies, locate }: Settings, set: QuestionSet): void {
  const ids = [...set.ids, ...set.rankings.map(({ id }) => id)];
  const stray = [...policies.keys()].find((id) => !ids.includes(id));
  if (stray === undefined) return;
  throw inputError(locate(["policies", stray]), `there is no question ${quoted(stray)}.`, suggest(stray, ids));
}

function unlabelledWarnings({ cases, records }: ReadCases, questions: Questions): string[] {
  const tally = new Map(Object.keys(questions).map((id) => [id, 0]));
  const shared = new Map<Case["labels"], { count: number }>();
  let asked = 0;
  let others = 0;
  let queries = 0;
  for (const { labels, questions: asks, candidate } of cases) {
    if (candidate) {
      queries += Number(candidate.position === 0 && candidate.gain === undefined);
      continue;
    }
    if (asks !== questions) {
      others += Number(Object.keys(labels).length < Object.keys(asks).length);
      continue;
    }
    asked++;
    const alike = shared.get(labels);
    if (alike) alike.count++;
    else shared.set(labels, { count: 1 });
  }
  for (const [labels, { count }] of shared) for (const id of Object.keys(labels)) tally.set(id, tally.get(id)! + count);

  const hint = ` If ${records.place()} holds them, map \`cases.labels\`: it has ${listColumns(records.columns)}.`;
  const warnings = [...tally]
    .filter(([, labelled]) => labelled < asked)
    .map(
      ([id, labelled]) => `No label for ${quoted(id)} in ${asked - labelled} of ${asked} cases.${labelled ? "" : hint}`,
    );
  if (queries > 0) warnings.push(`No candidate has a \`relevance\` in ${queries} of the queries.`);
  return others > 0
    ? [...warnings, `A label is missing in ${others} of the cases with their own questions.`]
    : warnings;
}

function split(all: readonly Case[], share: number, { locate }: Settings): Pick<Suite, "cases" | "train" | "rowIds"> {
  const units = linkedUnits(
    all.map(({ group }) => group),
    all.map(({ state, images }) => (state === undefined ? undefined : likenessHash(state, images))),
  );
  const strata = all.map(({ labels }) => Object.values(labels)[0]?.expected);
  const parts = splitUnits(units, { shares: [1 - share, share], strata });
  const [cases, train] = [0, 1].map((part) => all.filter((_, row) => parts[row] === part)) as [Case[], Case[]];
  if (cases.length === 0 || train.length === 0) {
    const problem = "one side of the split is empty, since groups and identical states stay together.";
    throw inputError(locate(["train", "share"]), problem, "Add cases, or choose a share nearer 0.5.");
  }
  return { cases, train, rowIds: all.map(({ id }) => id) };
}
