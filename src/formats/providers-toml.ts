import { parse, TomlDate, TomlError } from "smol-toml";
import { inputError } from "../core/errors.js";
import { isRecord, own } from "../core/json.js";
import { quoted } from "../core/nearest.js";
import { MiB } from "../core/units.js";
import { fileSize } from "./records/index.js";
import { readText } from "./records/text.js";

export type Backend = Readonly<Record<string, unknown>>;

const MOST_BYTES = MiB;

/** Where DecisionMetrics' defaults are not ours. With these, its file reaches the same server and the same model. */
const DEFAULTS: Readonly<Record<string, Backend>> = {
  kev: { endpoint: "http://127.0.0.1:8008/v1/systemone" },
  perplexity: { model: "pplx-decider-v1-27b" },
  meragpt: { model: "state-decider-1" },
  strands: { model: "strands-decider-2B-hobson-v19" },
};

/** The `[backends.NAME]` tables of DecisionMetrics' providers.toml, by name and not yet checked. */
export async function readBackends(path: string): Promise<Map<string, Backend>> {
  if ((await fileSize(path)) > MOST_BYTES)
    throw inputError(path, "it is over 1 MiB.", "Check that it is the right file.");
  const { backends } = parsed(await readText(path), path);
  if (!isRecord(backends) || Object.keys(backends).length === 0) {
    throw inputError(path, "it has no backends.", 'Add a table such as [backends.jev] with provider = "jev".');
  }
  return new Map(
    Object.entries(backends).map(([name, table]) => {
      if (!isRecord(table))
        throw inputError(path, `backend ${quoted(name)} is not a table.`, "Write it as [backends.NAME].");
      return [name, { ...own(DEFAULTS, String(table.provider)), ...(withDatesAsText(table) as Backend) }];
    }),
  );
}

function parsed(text: string, path: string): Backend {
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The parser's message quotes the line, which may hold a key.
    throw inputError(
      `${path}, line ${error.line}`,
      "this is not valid TOML.",
      "Put text in quotes, and give each key once.",
    );
  }
}

function withDatesAsText(value: unknown): unknown {
  if (value instanceof TomlDate) return value.toISOString();
  if (Array.isArray(value)) return value.map(withDatesAsText);
  return isRecord(value)
    ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withDatesAsText(item)]))
    : value;
}
