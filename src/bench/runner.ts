import { setMaxListeners } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";
import { type Decision, type DecisionRequest, failedDecision } from "../core/engine.js";
import { prepareQuestions, withEligible } from "../core/prepare.js";
import { decisionEvent } from "../journal/events.js";
import type { JournalEvent } from "../journal/schema.js";
import type { Run } from "../run/run.js";
import type { Case } from "../suite/case.js";
import type { Budget } from "./budget.js";
import type { Progress } from "./options.js";
import { OutageWatch } from "./outage.js";
import { type Contender, type Heat, requestFor, type Task } from "./work.js";

/** How long an interrupted run waits for answers that are already paid for. */
const GRACE_MS = 2_000;
const BREATH_MS = 50;

export interface RunnerSetup {
  readonly run: Run;
  readonly runId: string;
  readonly cases: readonly Case[];
  readonly concurrency: number;
  readonly budget?: Budget;
  readonly signal?: AbortSignal;
  /** Must have stored the event by the time it returns. */
  record(event: JournalEvent): void;
  onProgress?(progress: Progress): void;
}

/** Asks the engines and journals each answer as it arrives. */
export class Runner {
  private readonly calls = new AbortController();
  private readonly watches = new Map<Contender, OutageWatch>();
  private fault?: { readonly error: unknown };
  private activity = "";
  private done = 0;
  private total = 0;
  private lastBreath = 0;

  constructor(private readonly setup: RunnerSetup) {
    setMaxListeners(0, this.calls.signal);
  }

  async run(heats: readonly Heat[]): Promise<void> {
    const { signal } = this.setup;
    let grace: NodeJS.Timeout | undefined;
    const interrupt = (): void => {
      grace = setTimeout(() => this.calls.abort(), GRACE_MS);
    };
    signal?.addEventListener("abort", interrupt);
    try {
      for (const heat of heats) if (!this.halted) await this.runHeat(heat);
    } finally {
      clearTimeout(grace);
      signal?.removeEventListener("abort", interrupt);
    }
    if (this.fault) throw this.fault.error;
  }

  private get halted(): boolean {
    return Boolean(this.fault || this.setup.signal?.aborted || this.setup.budget?.stopped);
  }

  private async runHeat({ contenders, tasks }: Heat): Promise<void> {
    const inProcess = contenders[0]!.engine.info?.remote === false;
    const workers = Math.min(inProcess ? 1 : this.setup.concurrency, tasks.length);
    for (const contender of contenders) this.watches.set(contender, new OutageWatch(Math.max(16, workers)));
    this.activity = contenders.map(({ engine }) => engine.name).join(", ");
    this.done = 0;
    this.total = tasks.length;
    this.report();
    try {
      for (const { engine } of contenders) await engine.ready?.();
    } catch (error) {
      // A fit that was interrupted is no fault: the run ends with what it has.
      if (!this.setup.signal?.aborted) throw error;
    }

    let next = 0;
    const work = async (): Promise<void> => {
      try {
        while (next < tasks.length && !this.halted) {
          await this.runTask(tasks[next++]!);
          this.done++;
          if (performance.now() - this.lastBreath > BREATH_MS) await this.breathe();
        }
      } catch (error) {
        this.fault ??= { error };
      }
    };
    await Promise.all(Array.from({ length: workers }, work));
    this.report();
  }

  /** An engine that never waits would otherwise keep Ctrl-C and the progress bar from being served. */
  private breathe(): Promise<void> {
    this.lastBreath = performance.now();
    this.report();
    return nextTurn();
  }

  private report(): void {
    const { activity, done, total } = this;
    this.setup.onProgress?.({ activity, done, total, spentUsd: this.setup.run.spentUsd });
  }

  private async runTask(task: Task): Promise<void> {
    const { budget, cases } = this.setup;
    const { contenders } = task;
    const request = requestFor(cases[task.position]!);
    // An engine that was given up is sent nothing, so it needs no room under the cap.
    const paying = budget && contenders.filter((one) => !this.watches.get(one)!.gaveUp).map(({ engine }) => engine);
    const reserved = paying && (await budget.reserve(paying, request));
    if (budget && !reserved) return;
    const ask = (one: Contender): Promise<void> =>
      this.ask(one, task, request, reserved?.[paying!.indexOf(one.engine)]);
    await (contenders.length === 1 ? ask(contenders[0]!) : Promise.all(contenders.map(ask)));
  }

  /** Never rejects, so that one engine's fault does not abandon another's answer. */
  private async ask(contender: Contender, task: Task, request: DecisionRequest, reserved?: number): Promise<void> {
    const watch = this.watches.get(contender)!;
    let decision: Decision | undefined;
    try {
      if (this.fault || this.setup.signal?.aborted) return;
      decision = watch.gaveUp
        ? failedDecision(request, watch.gaveUp)
        : await contender.engine.decide(request, { signal: this.calls.signal });
      this.store(contender, task, request, decision);
      watch.see(decision);
    } catch (error) {
      if (!this.calls.signal.aborted) this.fault ??= { error };
    } finally {
      if (reserved !== undefined) this.setup.budget?.settle(contender.engine, reserved, decision);
    }
  }

  private store({ record }: Contender, { position, repeat }: Task, request: DecisionRequest, decision: Decision): void {
    const { id, key, state_hash } = this.setup.run.plan.cases[position]!;
    const { eligible } = request;
    const questions = withEligible(prepareQuestions(request.questions), eligible);
    const context = {
      runId: this.setup.runId,
      engine: record,
      phase: "bench",
      stateHash: state_hash,
      questions,
      eligible,
    };
    const event = decisionEvent(context, decision);
    event.case_id = id;
    event.case_key = key;
    event.repeat = repeat;
    this.setup.record(event);
  }
}
