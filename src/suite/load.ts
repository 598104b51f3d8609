import { basename, dirname, extname, isAbsolute, join, resolve } from "node:path";
import { inputError } from "../core/errors.js";
import { stateHash } from "../core/identity.js";
import { isRecord, own } from "../core/json.js";
import { quoted, suggest } from "../core/nearest.js";
import type { Questions } from "../core/question.js";
import { fileSize, Records, readRecords } from "../formats/records/index.js";
import { listColumns } from "../formats/records/records.js";
import { readText } from "../formats/records/text.js";
import { nameKey } from "../formats/records/values.js";
import { linkedUnits, splitUnits } from "../stats/split.js";
import type { Case } from "./case.js";
import { type CaseColumns, caseColumns, likelyNames, mappedRefs } from "./case-columns.js";
import { CaseReader } from "./case-reader.js";
import { checkConfig, keyPathText, type Locate } from "./check-config.js";
import type { EngineSettings } from "./engine-settings.js";
import type { PolicySettings } from "./policy-settings.js";
import { predictedAnswers } from "./prediction-file.js";
import { QuestionSet } from "./question-set.js";
import type { CaseMapping, SuiteConfig } from "./schema.js";

export type { CaseInput, QuestionInput, SuiteConfig } from "./schema.js";

export interface Suite {
  readonly name: string;
  /** The base of relative paths. */
  readonly folder: string;
  /** The suite file, or the bare case file. */
  readonly path?: string;
  /** Sealed, with options filled in. Empty if every case has its own. */
  readonly questions: Questions;
  readonly cases: readonly Case[];
  readonly train?: readonly Case[];
  /** When `train` is a share of the cases: the ids of both, in the file's order. */
  readonly rowIds?: readonly string[];
  /** In the file's order. */
  readonly engines: ReadonlyMap<string, EngineSettings>;
  readonly policies: ReadonlyMap<string, PolicySettings>;
  /** Facts for reports, such as region and hardware. */
  readonly notes?: Record<string, string>;
  /** What was inferred, in sentences. */
  readonly assumptions: string[];
  readonly warnings: string[];
}

export interface LoadOptions {
  /** A file of training cases, relative to the working folder. It replaces the suite's. */
  readonly train?: string;
  /** False skips the cases, unless questions or options must be inferred from them. */
  readonly cases?: boolean;
}

interface Settings extends Pick<Suite, "name" | "folder" | "path" | "engines" | "policies"> {
  readonly config: SuiteConfig;
  readonly locate: Locate;
}

type CaseSource = readonly unknown[] | (CaseMapping & { readonly path: string });

const SUITE_BYTES = 4 * 2 ** 20;

/** Loads a suite from its YAML or JSON file, from a case file with evident columns, or from an object. */
export async function loadSuite(source: string | SuiteConfig, options: LoadOptions = {}): Promise<Suite> {
  return (await loadWithColumns(source, options)).suite;
}

/** `loadSuite`, with the columns that the cases were read from. */
export async function loadWithColumns(
  source: string | SuiteConfig,
  options: LoadOptions,
): Promise<{ suite: Suite; columns?: CaseColumns; records?: Records }> {
  const { config, locate, ...settings } = await settingsOf(source);
  const engines = [...settings.engines.values()];
  const onlyPredictions = engines.length > 0 && engines.every(({ provider }) => provider === "predictions");
  const set = new QuestionSet(config.questions ?? {}, (id) =>
    locate(id === undefined ? ["questions"] : ["questions", id]),
  );
  const reader = new CaseReader(set, !onlyPredictions, { assumptions: [], warnings: [] });
  const common = { ...settings, notes: config.notes ?? undefined, ...reader.remarks };

  const needsLabels = set.inferred.length > 0 || (set.isOpen && config.cases !== undefined);
  if (options.cases === false && !needsLabels) return { suite: { ...common, questions: reader.settle(), cases: [] } };
  if (config.cases === undefined) {
    throw inputError(locate([]), "it has no `cases`.", "Add the path of a case file, as in `cases: cases.csv`.");
  }

  const sources = caseSources(config, settings.folder, options, locate);
  const { cases, columns, records } = await readCases(reader, sources.cases, () => locate(["cases"]), settings.folder);
  if (reader.lacksQuestions) {
    const remedy = "Label some cases, or write the `questions` in a suite file.";
    throw inputError(records.place(), "some cases have no question, and no label to infer one from.", remedy);
  }
  const train = sources.train && (await readCases(reader, sources.train, () => locate(["train"]), settings.folder));
  const joinsAnswers = onlyPredictions && set.inferred.length > 0;
  const questions = reader.settle(joinsAnswers ? await predictedAnswers(settings, set.ids, set.inferred) : undefined);

  const stray = [...settings.policies.keys()].find((id) => !set.ids.includes(id));
  if (stray !== undefined && !reader.hasOwnQuestions) {
    throw inputError(locate(["policies", stray]), `there is no question ${quoted(stray)}.`, suggest(stray, set.ids));
  }
  reader.remarks.warnings.push(...unlabelledWarnings(cases, questions, records));
  const parts = sources.share === undefined ? { cases, train: train?.cases } : split(cases, sources.share, locate);
  return { suite: { ...common, questions, ...parts }, columns, records };
}

/** A path as a suite gives it, for reading and for messages. */
export function inFolder(folder: string, path: string): string {
  return isAbsolute(path) ? path : join(folder, path);
}

async function settingsOf(source: string | SuiteConfig): Promise<Settings> {
  if (typeof source !== "string") {
    const locate: Locate = (keys) => keyPathText(["suite", ...keys]);
    return { name: "suite", folder: process.cwd(), ...(await checked(source, locate)) };
  }
  const stem = basename(source, extname(source));
  const place = { folder: dirname(source), path: source };
  const text = await suiteText(source);
  if (text === undefined) {
    const config = { cases: basename(source) };
    return { ...place, name: stem, config, locate: () => source, engines: new Map(), policies: new Map() };
  }
  const { config, locate } = (await import("./suite-file.js")).parseSuiteFile(text, source);
  const name = stem === "sureline" ? basename(resolve(place.folder)) : stem;
  return { ...place, name, ...(await checked(config, locate)) };
}

/** Undefined for a case file. */
async function suiteText(path: string): Promise<string | undefined> {
  const extension = extname(path).toLowerCase();
  if (![".yaml", ".yml", ".json"].includes(extension)) return undefined;
  if ((await fileSize(path)) > SUITE_BYTES) {
    if (extension === ".json") return undefined;
    throw inputError(path, `it is over ${SUITE_BYTES / 2 ** 20} MiB.`, "Move the cases to a file of their own.");
  }
  const text = await readText(path);
  return extension !== ".json" || isJsonSuite(text) ? text : undefined;
}

function isJsonSuite(text: string): boolean {
  try {
    const value: unknown = JSON.parse(text);
    if (!isRecord(value) || "state" in value) return false;
    return (
      ["questions", "engines", "policies"].some((key) => isRecord(value[key])) ||
      ("cases" in value && !Array.isArray(value.cases))
    );
  } catch {
    return /^\s*\{/.test(text) && /"(cases|engines)"\s*:/.test(text) && !/"state"\s*:\s*"[^"]* /.test(text);
  }
}

async function checked(value: unknown, locate: Locate): Promise<Omit<Settings, "name" | "folder">> {
  const [{ suiteSchema }, { engineSettingsSchema }, { policySettingsSchema }] = await Promise.all([
    import("./schema.js"),
    import("./engine-settings.js"),
    import("./policy-settings.js"),
  ]);
  checkConfig(suiteSchema, value, locate);
  // The schema's own copy would reorder names such as "10" and drop `__proto__`, so the original is kept.
  const config = value as SuiteConfig;
  const section = <T>(key: "engines" | "policies", schema: Parameters<typeof checkConfig<T>>[0]): Map<string, T> =>
    new Map(
      Object.entries(config[key] ?? {}).map(([name, entry]) => [
        name,
        {
          ...checkConfig(schema, entry, (keys) => locate([key, name, ...keys])),
          ...(entry.columns && { columns: entry.columns }),
        },
      ]),
    );
  return {
    ...(config.name !== undefined && { name: config.name }),
    config,
    locate,
    engines: section("engines", engineSettingsSchema),
    policies: section("policies", policySettingsSchema),
  };
}

function caseSources(
  config: SuiteConfig,
  folder: string,
  options: LoadOptions,
  locate: Locate,
): { cases: CaseSource; train?: CaseSource; share?: number } {
  const expand = <T>(setting: string | T) => (typeof setting === "string" ? { path: setting } : setting);
  const given = expand(config.cases!);
  const cases = "path" in given ? { ...given, path: inFolder(folder, given.path) } : given;
  const train = expand(config.train ?? {});
  if (Array.isArray(train) && options.train === undefined) return { cases, train };

  const { share, path, ...overrides } = (Array.isArray(train) ? {} : train) as CaseMapping & {
    share?: number;
    path?: string;
  };
  const file: Partial<Exclude<CaseSource, readonly unknown[]>> = "path" in cases ? cases : {};
  const { state, labels, acceptable, eligible, id, group, kind, images, questions, header } = file;
  const inherited = { state, labels, acceptable, eligible, id, group, kind, images, questions, header };
  if (options.train !== undefined) return { cases, train: { ...inherited, ...overrides, path: options.train } };
  if (config.train === undefined) return { cases };
  if (share !== undefined && path === undefined && Object.keys(overrides).length === 0) return { cases, share };
  // Another sheet or key of the cases' own file.
  const elsewhere = overrides.key !== undefined || overrides.sheet !== undefined ? file.path : undefined;
  const trainPath = path === undefined ? elsewhere : inFolder(folder, path);
  if (share === undefined && trainPath !== undefined)
    return { cases, train: { ...inherited, ...overrides, path: trainPath } };
  throw inputError(
    locate(["train"]),
    "it needs either a `path` or a `share`.",
    "Give a path with its columns, or a share alone.",
  );
}

async function readCases(reader: CaseReader, source: CaseSource, place: () => string, folder: string) {
  const mapping: CaseMapping = "path" in source ? source : {};
  const records = "path" in source ? await openCaseFile(source, reader.questions) : await Records.of(source, place());
  if (records.sample.length === 0) throw inputError(records.place(), "it holds no cases.", "Add at least one row.");
  reader.remarks.assumptions.push(...(records.source.assumptions ?? []));
  const columns = await caseColumns(records, mapping, reader);
  const cases = await reader.read(records, columns, "path" in source ? dirname(source.path) : folder);
  return { cases, columns, records };
}

/** Columns mapped only by position mean a file with no header. */
async function openCaseFile(source: CaseMapping & { path: string }, questions: QuestionSet): Promise<Records> {
  const refs = mappedRefs(source);
  const names = likelyNames(source, questions);
  const headless = source.header === undefined && refs.length > 0 && refs.every((ref) => typeof ref === "number");
  const records = await readRecords(source.path, { ...source, names, header: headless ? false : source.header });
  const [first, ...rest] = records.sample;
  const isUsualName = (cell: unknown): boolean => names.some((name) => nameKey(name) === nameKey(String(cell)));
  const named = (at: number | string): boolean => {
    const column = records.find(at);
    const cell = column?.read(first!);
    return isUsualName(cell) && !rest.some((row) => column?.read(row) === cell);
  };
  if (headless && records.isTable && first && refs.some(named)) {
    const remedy = "Set `header: true`, or `header: false` if it is a case.";
    throw records.error(first, undefined, "this row looks like a header, but columns are mapped by position.", remedy);
  }
  return records;
}

function unlabelledWarnings(cases: readonly Case[], questions: Questions, records: Records): string[] {
  const warnings: string[] = [];
  const asked = cases.filter((item) => item.questions === questions);
  for (const id of Object.keys(questions)) {
    const missing = asked.reduce((count, { labels }) => count + Number(own(labels, id) === undefined), 0);
    if (missing === 0) continue;
    const hint =
      missing === asked.length
        ? ` If ${records.place()} holds them, map \`cases.labels\`: it has ${listColumns(records.columns)}.`
        : "";
    warnings.push(`${missing} of ${asked.length} cases have no label for ${quoted(id)}.${hint}`);
  }
  const others = cases.filter((item) => item.questions !== questions && Object.keys(item.labels).length === 0);
  if (others.length > 0) warnings.push(`${others.length} cases with questions of their own have no label.`);
  return warnings;
}

function split(all: readonly Case[], share: number, locate: Locate): Pick<Suite, "cases" | "train" | "rowIds"> {
  const units = linkedUnits(
    all.map(({ group }) => group),
    all.map(({ state, images }) => (state === undefined ? undefined : stateHash(state, images))),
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
