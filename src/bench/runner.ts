import { type Decision, type DecisionRequest, failedDecision } from "../core/engine.js";
import { prepareQuestions, withEligible } from "../core/prepare.js";
import { Workers } from "../core/workers.js";
import { decisionEvent } from "../journal/events.js";
import type { JournalEvent } from "../journal/schema.js";
import type { Run } from "../run/run.js";
import type { Case } from "../suite/case.js";
import type { Budget } from "./budget.js";
import type { Progress } from "./options.js";
import { OutageWatch, PATIENCE } from "./outage.js";
import { type Contender, type Heat, requestFor, type Task } from "./work.js";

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
  private readonly workers: Workers;
  private readonly watches = new Map<Contender, OutageWatch>();

  constructor(private readonly setup: RunnerSetup) {
    this.workers = new Workers(setup.signal);
  }

  async run(heats: readonly Heat[]): Promise<void> {
    for (const heat of heats) if (!this.workers.halted && !this.setup.budget?.stopped) await this.runHeat(heat);
  }

  private async runHeat({ contenders, tasks }: Heat): Promise<void> {
    const { run, budget, signal, onProgress } = this.setup;
    const inProcess = contenders[0]!.engine.info?.remote === false;
    const concurrency = Math.min(inProcess ? 1 : this.setup.concurrency, tasks.length);
    for (const contender of contenders) this.watches.set(contender, new OutageWatch(Math.max(PATIENCE, concurrency)));
    const activity = contenders.map(({ engine }) => engine.name).join(", ");
    let done = 0;
    const report = (): void => onProgress?.({ activity, done, total: tasks.length, spentUsd: run.spentUsd });
    report();
    try {
      for (const { engine } of contenders) await engine.ready?.();
    } catch (error) {
      // A fit that was interrupted is no fault: the run ends with what it has.
      if (!signal?.aborted) throw error;
    }

    const work = async (position: number): Promise<void> => {
      await this.runTask(tasks[position]!);
      done++;
    };
    await this.workers.run({ tasks: tasks.length, concurrency, work, report, isOver: () => Boolean(budget?.stopped) });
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
      if (this.workers.halted) return;
      decision = watch.gaveUp
        ? failedDecision(request, watch.gaveUp)
        : await contender.engine.decide(request, { signal: this.workers.signal });
      this.store(contender, task, request, decision);
      watch.see(decision);
    } catch (error) {
      this.workers.fail(error);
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
