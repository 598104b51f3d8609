import { setMaxListeners } from "node:events";
import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Budget } from "../bench/budget.js";
import { checkOptions, type Progress } from "../bench/options.js";
import { OutageWatch, PATIENCE } from "../bench/outage.js";
import type { Decision, DecisionRequest, Engine } from "../core/engine.js";
import { inputError, usageError } from "../core/errors.js";
import { count } from "../core/format.js";
import { parseObject } from "../core/json.js";
import { tidy } from "../core/rounding.js";
import { DAY_MS } from "../core/units.js";
import { Workers } from "../core/workers.js";
import { eachPacket } from "../formats/decision-metrics/packets.js";
import { fileSize } from "../formats/records/index.js";
import { journalFileName } from "../journal/file.js";
import { firstLine } from "../journal/lines.js";
import type { LabelEvent } from "../journal/schema.js";
import { FORMATS, readRecorded } from "./recorded.js";
import { type Recorder, recorder } from "./recorder.js";
import { type Spool, withSpool } from "./spool.js";

export interface ReplayOptions {
  /** DecisionMetrics' packets, or a journal (a file or a folder) that kept its inputs. */
  readonly input: string;
  /** It is closed at the end. */
  readonly engine: Engine;
  /** The new journal. By default, a new file under `replays`. */
  readonly out?: string;
  /** Sends only the first so many. */
  readonly limit?: number;
  /** Stops before spending more dollars than this. */
  readonly maxCost?: number;
  /** Requests in flight. 1 by default. */
  readonly concurrency?: number;
  /** Starts a request every so many milliseconds, as a game's ticks would. A tick that finds no room waits. */
  readonly cadenceMs?: number;
  /** Counted from a request's tick, or from its start without a cadence. */
  readonly deadlineMs?: number;
  readonly recordInputs?: boolean;
  /** Ends the replay early. It still resolves. */
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
}

export interface ReplayResult {
  readonly out: string;
  readonly outcome: "replay_complete" | "limit" | "cost_limit" | "unknown_cost" | "engine_down" | "interrupted";
  readonly total: number;
  readonly replayed: number;
  /** Decisions in which a question got no answer. */
  readonly failed: number;
  /** Why the first of them failed. */
  readonly firstFailure: string | null;
  readonly warnings: readonly string[];
}

interface Item {
  request(): DecisionRequest;
  readonly phase: string;
  readonly labels?: ReadonlyMap<string, LabelEvent>;
}

/** Sends recorded requests to an engine and journals its answers. Nothing is acted on. */
export function replay(options: ReplayOptions): Promise<ReplayResult> {
  return withSpool((spool) => replayWith(spool, options));
}

async function replayWith(spool: Spool, options: ReplayOptions): Promise<ReplayResult> {
  const { input, engine, limit, maxCost, concurrency, cadenceMs, deadlineMs, recordInputs } = options;
  const { out = `replays/${journalFileName(crypto.randomUUID())}` } = options;
  let journal: Recorder | undefined;
  try {
    checkReplay(options, out);
    const { items, total, warnings } = await readItems(input, spool, limit);
    await engine.ready?.();
    const settings = { limit, max_cost_usd: maxCost, concurrency, cadence_ms: cadenceMs, deadline_ms: deadlineMs };
    const metadata = { command: "replay", mode: "replay", ...settings };
    journal = recorder(engine, { journal: out, rotate: false, strict: true, onError() {}, recordInputs, metadata });

    const replayer = new Replayer(journal, items, options);
    await replayer.run();
    const { replayed, failed, firstFailure, spentUsd } = replayer;
    const finished = items.length < total ? "limit" : "replay_complete";
    const outcome = replayed === items.length ? finished : (replayer.stopped ?? "interrupted");
    journal.outcome(outcome, { failed_requests: failed, known_api_cost_usd: spentUsd, replayed, total });
    return { out, outcome, total, replayed, failed, firstFailure, warnings };
  } finally {
    await (journal ?? engine).close?.();
  }
}

function checkReplay({ engine, limit, maxCost, concurrency, cadenceMs, deadlineMs }: ReplayOptions, out: string): void {
  checkOptions({ limit, maxCost, concurrency });
  for (const [name, value = 1] of [
    ["cadence", cadenceMs],
    ["deadline", deadlineMs],
  ] as const) {
    if (!(value > 0 && value <= DAY_MS))
      throw usageError(name, `${value} is out of range.`, "Give milliseconds, up to a day.");
  }
  if (out.endsWith(".gz")) throw usageError("--out", "a journal is written as plain text.", "Drop the .gz.");
  if (maxCost !== undefined) Budget.checkPrices([engine]);
}

async function readItems(
  path: string,
  spool: Spool,
  limit = Infinity,
): Promise<{ items: Item[]; total: number; warnings: string[] }> {
  if (!(await isJournal(path))) {
    const items: Item[] = [];
    let total = 0;
    await eachPacket(path, ({ request, phase }) => {
      if (total++ < limit) items.push({ request: spool(request), phase });
    });
    if (total === 0) throw inputError(path, "it holds no packets.", "Check the path.");
    return { items, total, warnings: [] };
  }
  const { decisions, withoutInputs, ...read } = await readRecorded([path], spool);
  const kept = [...decisions.values()].slice(0, limit);
  const redacted = kept.filter(({ decision }) => decision.redacted).length;
  const warnings = [...read.warnings];
  if (withoutInputs > 0) warnings.push(`Left out: ${count(withoutInputs, "decision")} whose inputs were not kept.`);
  if (redacted > 0) warnings.push(`${count(redacted, "state")} went through a redactor, which may change the answers.`);
  const items = kept.map(({ request, decision, labels }) => ({ request, phase: decision.phase, labels }));
  return { items, total: decisions.size, warnings };
}

async function isJournal(path: string): Promise<boolean> {
  if (path.endsWith(".gz") || statSync(path, { throwIfNoEntry: false })?.isDirectory()) return true;
  await fileSize(path);
  const first = parseObject((await firstLine(path))?.text ?? "") ?? {};
  return "run_id" in first && "event" in first && FORMATS.some((format) => format.claims(first));
}

class Replayer {
  replayed = 0;
  failed = 0;
  firstFailure: string | null = null;
  spentUsd = 0;
  private readonly budget?: Budget;
  private readonly watch = new OutageWatch(PATIENCE);
  private readonly workers: Workers;

  constructor(
    private readonly journal: Recorder,
    private readonly items: readonly Item[],
    private readonly options: ReplayOptions,
  ) {
    if (options.maxCost !== undefined) this.budget = new Budget(options.maxCost);
    if (options.signal) setMaxListeners(0, options.signal);
    this.workers = new Workers(options.signal);
  }

  get stopped(): ReplayResult["outcome"] | undefined {
    if (this.options.signal?.aborted) return "interrupted";
    return this.watch.gaveUp ? "engine_down" : this.budget?.stopped;
  }

  run(): Promise<void> {
    const { concurrency = 1, cadenceMs, engine, onProgress } = this.options;
    const total = this.items.length;
    const started = performance.now();
    return this.workers.run({
      tasks: total,
      concurrency,
      work: (position) => this.send(this.items[position]!, cadenceMs && started + position * cadenceMs),
      isOver: () => this.stopped !== undefined,
      report: () => onProgress?.({ activity: engine.name, done: this.replayed, total, spentUsd: this.spentUsd }),
    });
  }

  private async send(item: Item, tick: number | undefined): Promise<void> {
    const { phase, labels } = item;
    const request = item.request();
    const { engine, signal, deadlineMs } = this.options;
    // A timer can fire a little early.
    while (tick !== undefined && performance.now() < tick) await sleep(tick - performance.now(), undefined, { signal });
    const reserved = await this.budget?.reserve([engine], request);
    if (this.budget && !reserved) return;
    let decision: Awaited<ReturnType<Recorder["decide"]>> | undefined;
    try {
      if (this.stopped || this.workers.halted) return;
      decision = await this.journal.decide(request, {
        phase,
        signal: this.workers.signal,
        deadlineMs,
        observedAt: tick,
      });
    } finally {
      this.budget?.settle(engine, reserved![0]!, decision);
    }
    this.count(decision);
    if (Object.values(decision.answers).some(({ ok }) => ok)) {
      this.journal.action(decision, "skipped", { reason: "offline_replay" });
    }
    for (const [question, { expected, acceptable, source, labeler }] of labels ?? []) {
      this.journal.label(decision, expected, { question, acceptable, source, labeler });
    }
  }

  private count(decision: Decision): void {
    const failure = Object.values(decision.answers).find((result) => !result.ok);
    this.replayed++;
    if (failure) this.failed++;
    this.firstFailure ??= failure?.message ?? null;
    for (const { costUsd } of decision.calls) this.spentUsd = tidy(this.spentUsd + (costUsd ?? 0));
    this.watch.see(decision);
  }
}
