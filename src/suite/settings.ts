import { basename, dirname, extname, isAbsolute, join, resolve } from "node:path";
import { inputError } from "../core/errors.js";
import { mebibytes } from "../core/format.js";
import { isRecord, parseObject } from "../core/json.js";
import { MiB } from "../core/units.js";
import { fileSize } from "../formats/records/index.js";
import { readText, withLineFeeds } from "../formats/records/text.js";
import { checkConfig, keyPathText, type Locate } from "./check-config.js";
import type { EngineSettings } from "./engine-settings.js";
import type { PolicySettings } from "./policy-settings.js";
import type { CaseMapping, SuiteConfig } from "./schema.js";

/** A checked suite, before any case is read. */
export interface Settings {
  readonly name: string;
  /** The base of relative paths. */
  readonly folder: string;
  /** The suite file, or the bare case file. */
  readonly path?: string;
  /** There is no suite, only a case file. */
  readonly isBare?: boolean;
  /** In the file's order. */
  readonly engines: ReadonlyMap<string, EngineSettings>;
  readonly policies: ReadonlyMap<string, PolicySettings>;
  readonly config: SuiteConfig;
  readonly locate: Locate;
}

const SUITE_BYTES = 4 * MiB;

/** Loads neither YAML nor zod for a bare case file, whose columns `mapping` may name. */
export async function readSettings(source: string | SuiteConfig, mapping?: CaseMapping): Promise<Settings> {
  if (typeof source !== "string") {
    return checked(source, (keys) => keyPathText(["suite", ...keys]), { name: "suite", folder: process.cwd() });
  }
  const stem = basename(source, extname(source));
  const place = { folder: dirname(source), path: source };
  const text = await suiteText(source);
  if (text === undefined) {
    const config = { cases: mapping ? { ...mapping, path: basename(source) } : basename(source) };
    return {
      ...place,
      name: stem,
      isBare: true,
      config,
      locate: () => source,
      engines: new Map(),
      policies: new Map(),
    };
  }
  const { config, locate } = (await import("./suite-file.js")).parseSuiteFile(text, source);
  return checked(config, locate, { ...place, name: stem === "sureline" ? basename(resolve(place.folder)) : stem });
}

/** A path as a suite gives it, kept relative so that messages stay short. */
export function inFolder(folder: string, path: string): string {
  return isAbsolute(path) ? path : join(folder, path);
}

/** Undefined for a case file. */
async function suiteText(path: string): Promise<string | undefined> {
  const extension = extname(path).toLowerCase();
  if (![".yaml", ".yml", ".json"].includes(extension)) return undefined;
  if ((await fileSize(path)) > SUITE_BYTES) {
    if (extension === ".json") return undefined;
    throw inputError(path, `it is over ${mebibytes(SUITE_BYTES)}.`, "Move the cases to a file of their own.");
  }
  const text = withLineFeeds(await readText(path));
  return extension !== ".json" || isJsonSuite(text) ? text : undefined;
}

/** Text that is not JSON is left to the reader of case files, which names the line. */
function isJsonSuite(text: string): boolean {
  const { state, cases, questions, engines, policies } = parseObject(text) ?? {};
  return state === undefined && (typeof cases === "string" || [cases, questions, engines, policies].some(isRecord));
}

async function checked(
  value: unknown,
  locate: Locate,
  defaults: Pick<Settings, "name" | "folder" | "path">,
): Promise<Settings> {
  const { suiteSchema } = await import("./schema.js");
  const { engineSettingsSchema } = await import("./engine-settings.js");
  const { policySettingsSchema } = await import("./policy-settings.js");
  checkConfig(suiteSchema, value, locate);
  // The schema's copy of a record reorders names such as "10" and drops `__proto__`, so records come from the original.
  const config = value as SuiteConfig;
  const engines = Object.entries(config.engines ?? {}).map(([name, entry]) => {
    const settings = checkConfig(engineSettingsSchema, entry, (keys) => locate(["engines", name, ...keys]));
    const { columns, details } = entry;
    return [name, { ...settings, ...(columns && { columns }), ...(details && { details }) }] as const;
  });
  const policies = Object.entries(config.policies ?? {}).map(
    ([id, entry]) =>
      [id, checkConfig(policySettingsSchema, entry, (keys) => locate(["policies", id, ...keys]))] as const,
  );
  const name = config.name ?? defaults.name;
  return { ...defaults, name, config, locate, engines: new Map(engines), policies: new Map(policies) };
}
