import { inputError } from "../../core/errors.js";
import { isRecord, parseObject } from "../../core/json.js";
import { isAmount } from "../../core/ranges.js";
import { fileSize, WHOLE_FILE_BYTES } from "../../formats/records/index.js";
import { readHead, readText } from "../../formats/records/text.js";
import { eachValue } from "../../journal/read.js";
import { SIDES, type TurnRow, USAGE } from "./turn.js";

export const ROWS_VERSION = 1;

const OPENKYROZEN = "openkyrozen-system-one-live-v1";

/** The first line of a file of rows. */
export interface RowsHeader {
  readonly v: typeof ROWS_VERSION;
  readonly event: "ab_start";
  readonly sureline: string;
  readonly at: string;
  readonly cases: number;
  readonly repeats: number;
}

export interface SavedRows {
  readonly rows: readonly TurnRow[];
  /** Unknown for another tool's file. */
  readonly plannedPairs: number | null;
  readonly warnings: readonly string[];
}

/** Reads the rows that `ab` saved, or the results of OpenKyrozen's full-turn harness. */
export async function readRows(path: string): Promise<SavedRows> {
  const head = await readHead(path, 1);
  if (!/^\s*\{"v":/.test(head)) return { rows: await openKyrozenRows(path), plannedPairs: null, warnings: [] };
  const rows: TurnRow[] = [];
  let plannedPairs: number | null = null;
  const warnings = await eachValue(path, (value, line) => {
    const place = `${path}:${line}`;
    if (isRecord(value) && typeof value.v === "number" && value.v !== ROWS_VERSION) {
      throw inputError(place, `these rows have format version ${value.v}.`, "Upgrade Sureline to read them.");
    }
    if (isRecord(value) && value.event === "ab_start") plannedPairs = Number(value.cases) * Number(value.repeats);
    else rows.push(checked(value, place));
  });
  return { rows: distinct(rows, path), plannedPairs, warnings };
}

async function openKyrozenRows(path: string): Promise<TurnRow[]> {
  const text = (await fileSize(path)) > WHOLE_FILE_BYTES ? "" : await readText(path);
  const document = parseObject(text);
  if (document?.protocol !== OPENKYROZEN || !Array.isArray(document.rows)) {
    throw inputError(path, "it holds no A/B rows.", "Name a file that `sureline ab` saved, or OpenKyrozen's results.");
  }
  const rows = document.rows.map((row, at) => {
    const turn = {
      case: row?.case,
      side: row?.backend === "off" ? "off" : "on",
      repeat: row?.repeat,
      setup_ms: null,
      latency_ms: row?.latency_ms ?? null,
      error: row?.provider_error ? "provider_error" : null,
      correct: row?.correct ?? null,
      reply_hash: row?.answer_hash ?? null,
      llm_calls: row?.llm_calls ?? null,
      tokens: row?.llm_tokens ?? null,
      cost_usd: null,
      decisions: row?.decision_count ?? null,
      fallbacks: row?.fallback_count ?? null,
      decision_ms: row?.decision_ms ?? null,
    };
    return checked(turn, `${path}, row ${at + 1}`);
  });
  return distinct(rows, path);
}

function checked(value: unknown, place: string): TurnRow {
  const row = (isRecord(value) ? value : {}) as unknown as TurnRow;
  const isSound =
    typeof row.case === "string" &&
    SIDES.includes(row.side) &&
    Number.isInteger(row.repeat) &&
    (row.correct === null || typeof row.correct === "boolean") &&
    (typeof row.error === "string" ||
      (row.error === null && row.latency_ms !== null && typeof row.reply_hash === "string")) &&
    [row.setup_ms, row.latency_ms, ...USAGE.map((key) => row[key])].every(
      (figure) => figure === null || isAmount(figure),
    );
  if (isSound) return row;
  throw inputError(place, "this is not a turn of an A/B run.", "Check the path, or restore the file.");
}

function distinct(rows: TurnRow[], path: string): TurnRow[] {
  if (new Set(rows.map((row) => `${row.side} ${row.repeat} ${row.case}`)).size === rows.length) return rows;
  throw inputError(
    path,
    "a turn is in it twice, so pairs cannot be told apart.",
    "Keep each run in a file of its own.",
  );
}
