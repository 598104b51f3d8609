import { existsSync } from "node:fs";
import { dirname, extname, resolve } from "node:path";
import type { Engine } from "../core/engine.js";
import { usageError } from "../core/errors.js";
import { quoted, suggest } from "../core/nearest.js";
import { PROVIDER_NAMES, readsCases, strayKeys } from "./builders.js";
import { checkConfig, keyPathText } from "./check-config.js";
import type { EngineSettings } from "./engine-settings.js";
import { openEngines } from "./engines.js";
import { loadSuite, type Suite } from "./load.js";
import { readSettings, type Settings } from "./settings.js";

export interface SelectOptions {
  /** An engine of the file, or a provider with its defaults. It can be left out when the file has one engine. */
  readonly engine?: string;
  /** A suite file, or DecisionMetrics' providers.toml. By default ./sureline.yaml, if there is one. */
  readonly config?: string;
  /** These two replace the engine's own. */
  readonly model?: string;
  readonly endpoint?: string;
  /** The most requests a second. */
  readonly rate?: number;
  readonly onWarning?: (warning: string) => void;
}

export interface Selection {
  readonly name: string;
  readonly settings: EngineSettings;
  /** Without questions or cases, unless the engine reads them. */
  readonly suite: Suite;
}

const DEFAULT_CONFIG = "sureline.yaml";

/** One engine, to be asked about new states. One that learns is fitted on the suite. Closing it closes its parts. */
export async function selectEngine(options: SelectOptions = {}): Promise<Engine> {
  return openSelection(await findEngine(options), options);
}

/** Finds the settings that `selectEngine` would use, and builds nothing. */
export async function findEngine({ engine, config, model, endpoint, onWarning }: SelectOptions): Promise<Selection> {
  const path = config ?? (existsSync(DEFAULT_CONFIG) ? DEFAULT_CONFIG : undefined);
  const settings = await settingsIn(path, onWarning);
  const name = engine ?? onlyEngine(settings, path);
  const suite: Suite =
    settings.config.cases !== undefined && readsCases(name, settings.engines)
      ? await loadSuite(path!)
      : { ...settings, questions: {}, cases: [], assumptions: [], warnings: [] };
  const declared = suite.engines.get(name) ?? { provider: name };
  return {
    name,
    suite,
    settings: { ...declared, ...(model !== undefined && { model }), ...(endpoint !== undefined && { endpoint }) },
  };
}

export async function openSelection(
  { name, settings, suite }: Selection,
  { rate, onWarning }: SelectOptions,
): Promise<Engine> {
  const known = suite.engines.has(name) || PROVIDER_NAMES.includes(name);
  const engines = known ? new Map(suite.engines).set(name, settings) : suite.engines;
  const opened = await openEngines({ ...suite, engines }, [name], { rate, live: true });
  for (const warning of opened.warnings) onWarning?.(warning);
  return { ...opened.engines[0]!, close: opened.close };
}

/** The engines of a providers.toml, or of a suite file. Their paths are absolute, so they can join another suite. */
export async function readEngineConfig(
  path: string,
  onWarning?: (warning: string) => void,
): Promise<Map<string, EngineSettings>> {
  const { engines, folder } = await settingsIn(path, onWarning);
  const placed = (settings: EngineSettings): EngineSettings =>
    settings.path === undefined ? settings : { ...settings, path: resolve(folder, settings.path) };
  return new Map([...engines].map(([name, settings]) => [name, placed(settings)]));
}

async function settingsIn(
  path: string | undefined,
  onWarning: SelectOptions["onWarning"],
): Promise<Omit<Settings, "locate">> {
  if (path !== undefined && extname(path).toLowerCase() !== ".toml") return readSettings(path);
  const engines = path === undefined ? new Map() : await tomlEngines(path, onWarning);
  return { name: "engines", folder: dirname(path ?? "."), config: {}, engines, policies: new Map() };
}

/** DecisionMetrics ignores keys that it has no use for, so here they are a warning and not an error. */
async function tomlEngines(path: string, onWarning: SelectOptions["onWarning"]): Promise<Map<string, EngineSettings>> {
  const [{ readBackends }, { engineSettingsSchema }] = await Promise.all([
    import("../formats/providers-toml.js"),
    import("./engine-settings.js"),
  ]);
  const engines = new Map<string, EngineSettings>();
  for (const [name, table] of await readBackends(path)) {
    const locate = (keys: readonly PropertyKey[]): string => `${path}, ${keyPathText(["backends", name, ...keys])}`;
    const ignored: string[] = strayKeys(table as EngineSettings);
    for (const key of ignored)
      onWarning?.(`${locate([])}: ${quoted(key)} means nothing to this provider, and is ignored.`);
    const kept = Object.entries(table).filter(([key]) => !ignored.includes(key));
    engines.set(name, checkConfig(engineSettingsSchema, Object.fromEntries(kept), locate));
  }
  return engines;
}

function onlyEngine({ engines }: Pick<Suite, "engines">, path: string | undefined): string {
  const names = [...engines.keys()];
  if (names.length === 1) return names[0]!;
  if (names.length > 1)
    throw usageError(path!, `it has ${names.length} engines, and none was named.`, suggest("", names));
  throw usageError("engine", "none was named.", "Name a provider, such as jev. `sureline providers` lists them.");
}
