import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { systemCode, usageError } from "../../core/errors.js";
import { isRecord } from "../../core/json.js";
import { isAmount, requireWhole } from "../../core/ranges.js";
import { debugError } from "../../core/thrown.js";
import { DAY_MS } from "../../core/units.js";
import { VERSION } from "../../core/version.js";
import { toMicrosecond } from "../../journal/events.js";
import { JournalFile, journalFileName } from "../../journal/file.js";
import type { JournalEvent } from "../../journal/schema.js";
import { seededRandom, shuffle } from "../../stats/random.js";
import type { Progress } from "../options.js";
import { type Application, type Endpoints, openApplication, type Turn, TurnError } from "./application.js";
import { type AbCase, type AbCases, readAbCases } from "./cases.js";
import { ROWS_VERSION, type RowsHeader, readRows } from "./rows.js";
import { type AbResults, summariseTurns } from "./summary.js";
import { normalised, replyHash, SIDES, type Side, type TurnRow, USAGE, type Usage } from "./turn.js";

export interface AbOptions<Context = unknown> extends Endpoints {
  /** The application, the path of a module that exports one, or the URL that it answers at. */
  readonly app: string | Application<Context>;
  readonly cases: AbCases;
  /** 2 by default, so that each case is run in both orders. */
  readonly repeats?: number;
  /** For each of a turn's set-up, run and teardown. 120,000 by default. */
  readonly timeoutMs?: number;
  /** A new file for the rows. By default, one under `runs`. */
  readonly out?: string;
  readonly seed?: number;
  /** Ends the run early. It still resolves, with the pairs that were finished. */
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
}

/** After this many failed turns in a row, the application is taken to be down. */
const MOST_FAILURES = 10;
const NO_USAGE = Object.fromEntries(USAGE.map((key) => [key, null])) as Usage;

export async function runAb(options: AbOptions): Promise<AbResults> {
  const { app, repeats = 2, timeoutMs = 120_000, seed = 0 } = options;
  requireWhole("repeats", repeats, 1, 1_000);
  requireWhole("seed", seed, 0, 2 ** 31 - 1);
  if (!(timeoutMs > 0 && timeoutMs <= DAY_MS)) throw usageError("timeout", "it is out of range.", "Give up to a day.");
  if (typeof app !== "string" && typeof app?.run !== "function") {
    throw usageError("app", "it has no `run` function.", "Give an application, a module's path or a URL.");
  }
  if (!options.cases) throw usageError("cases", "there are none.", "Give a file or a list of cases.");
  const cases = shuffle(await readAbCases(options.cases), seededRandom(seed));
  const application = typeof app === "string" ? await openApplication(app, options) : app;
  const out = options.out ?? join("runs", `ab-${journalFileName(randomUUID())}`);
  let file: JournalFile | undefined;
  try {
    file = new JournalFile(out);
    const save = (line: object): void => file!.append(line as JournalEvent);
    const at = new Date().toISOString();
    save({
      v: ROWS_VERSION,
      event: "ab_start",
      sureline: VERSION,
      at,
      cases: cases.length,
      repeats,
    } satisfies RowsHeader);
    const rows: TurnRow[] = [];
    let spentUsd = 0;
    const report = (): void =>
      options.onProgress?.({ activity: "turns", done: rows.length, total: 2 * repeats * cases.length, spentUsd });
    report();
    // One turn at a time: two at once would be in each other's latency.
    for (const [one, side, repeat] of schedule(cases, repeats)) {
      const row = await runTurn(application, one, { side, repeat, timeoutMs, signal: options.signal });
      if (options.signal?.aborted) break;
      save({ v: ROWS_VERSION, event: "ab_turn", ...row });
      rows.push(row);
      spentUsd += row.cost_usd ?? 0;
      report();
      if (
        rows.length % 2 === 0 &&
        rows.length >= MOST_FAILURES &&
        rows.slice(-MOST_FAILURES).every(({ error }) => error)
      )
        break;
    }
    return summariseTurns({ rows, plannedPairs: cases.length * repeats, warnings: [] }, out);
  } finally {
    file?.close();
    // The turns are measured, so a `close` that fails or hangs must not take their summary with it.
    if (typeof app === "string") await timed({ timeoutMs }, () => application.close?.());
  }
}

/** The summary of rows that were saved earlier. */
export async function summariseFile(path: string): Promise<AbResults> {
  return summariseTurns(await readRows(path), path);
}

/** The side that goes first changes from case to case and from repeat to repeat, so that warm caches favour neither. */
function* schedule(cases: readonly AbCase[], repeats: number): Generator<[AbCase, Side, number]> {
  for (let repeat = 0; repeat < repeats; repeat++) {
    for (const [position, one] of cases.entries()) {
      for (const side of (position + repeat) % 2 === 0 ? SIDES : SIDES.toReversed()) yield [one, side, repeat];
    }
  }
}

interface Limits {
  readonly timeoutMs: number;
  readonly signal?: AbortSignal;
}

async function runTurn(
  application: Application,
  { id, prompt, keywords = [], group }: AbCase,
  { side, repeat, ...limits }: Limits & Pick<TurnRow, "side" | "repeat">,
): Promise<TurnRow> {
  const session = randomUUID();
  const turn = (signal: AbortSignal): Turn => ({ id, prompt, decisions: side === "on", repeat, session, signal });
  const setup = application.setup && (await timed(limits, (signal) => application.setup!(turn(signal))));
  const run = setup?.error ? undefined : await timed(limits, (signal) => application.run(turn(signal), setup?.value));
  const teardown = run && application.teardown && (await timed(limits, () => application.teardown!(setup?.value)));
  const reply = typeof run?.value === "string" ? { reply: run.value } : run?.value;
  const error =
    (setup?.error && `setup_${setup.error}`) ??
    run?.error ??
    problemWith(reply) ??
    (teardown?.error && `teardown_${teardown.error}`);
  const row = { case: id, group, side, repeat, setup_ms: setup?.ms ?? null, latency_ms: run?.ms ?? null };
  if (error || !reply) {
    return { ...row, error: error!, correct: keywords.length > 0 ? false : null, reply_hash: null, ...NO_USAGE };
  }
  const text = normalised(reply.reply);
  return {
    ...row,
    error: null,
    correct: reply.correct ?? (keywords.length > 0 ? keywords.every((word) => text.includes(normalised(word))) : null),
    reply_hash: replyHash(text),
    ...(Object.fromEntries(USAGE.map((key) => [key, reply[key] ?? null])) as Usage),
  };
}

function problemWith(reply: unknown): string | undefined {
  if (isRecord(reply) && reply.error) return "reported_error";
  if (!isRecord(reply) || typeof reply.reply !== "string") return "invalid_reply";
  if (typeof (reply.correct ?? false) !== "boolean") return "invalid_correct";
  const stray = USAGE.find((key) => !isAmount(reply[key] ?? 0));
  return stray && `invalid_${stray}`;
}

/** Never rejects. An error's message may quote the prompt or the reply, so only a name for it is kept. */
async function timed<Value>(
  { timeoutMs, signal }: Limits,
  work: (signal: AbortSignal) => Value | Promise<Value>,
): Promise<{ value?: Value; error?: string; ms: number }> {
  const controller = new AbortController();
  const stop = (): void => controller.abort();
  const stopped = new Promise<never>((_, reject) => {
    controller.signal.addEventListener("abort", () => reject(new TurnError("timeout")));
  });
  const timer = setTimeout(stop, timeoutMs);
  signal?.addEventListener("abort", stop);
  const started = performance.now();
  const elapsed = (): number => toMicrosecond(performance.now() - started)!;
  try {
    signal?.throwIfAborted();
    return { value: await Promise.race([stopped, work(controller.signal)]), ms: elapsed() };
  } catch (error) {
    debugError(error);
    const name = systemCode(error) ?? (error as Error | undefined)?.name;
    return { error: /^\w{1,40}$/.test(name ?? "") ? name : "error", ms: elapsed() };
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", stop);
  }
}
