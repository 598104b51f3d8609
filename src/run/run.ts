import { existsSync } from "node:fs";
import { join } from "node:path";
import { inputError, usageError } from "../core/errors.js";
import { requireHeap } from "../core/memory.js";
import { quoted, suggest } from "../core/nearest.js";
import { JOURNAL_FOLDER, journalFiles, readJournal } from "../journal/read.js";
import type { AnswerRecord, DecisionEvent, EngineRecord, JournalEvent } from "../journal/schema.js";
import { AnswerStore } from "./answer-store.js";
import { isOutage, measured, type Observation, observe } from "./observation.js";
import { type Plan, type RunCase, type RunEngine, readPlan, startsCase } from "./plan.js";
import { knownCost, repriced, samePrice } from "./prices.js";
import { copiesWarning } from "./warnings.js";

interface EngineAnswers {
  readonly engine: RunEngine;
  readonly seen: ReadonlySet<string>;
  /** A cell for each question of each case on each repeat. */
  readonly store: AnswerStore;
  /** The cells where the model itself refused or gave an invalid answer, with the command that got it. */
  readonly badReplies: Map<number, string>;
  /** The commands that got a valid answer from it. */
  readonly worked: Set<string>;
  /** The engine as the journal last described it, when that was with another price. */
  formerly?: EngineRecord;
  unpricedCalls: number;
}

/**
 * What the model said stands, be it a bad reply or a hand-off: asking until it does better would flatter it. Only when a
 * command got no valid answer at all is the fault taken to be the setup's.
 */
function isSettled({ store, badReplies, worked }: EngineAnswers, cell: number): boolean {
  const answer = store.peek(cell)?.answer;
  if (answer?.status === "ok" || answer?.code === "handed_off") return true;
  return badReplies.has(cell) && worked.has(badReplies.get(cell)!);
}

/** A reply that holds no answer at all is the service's fault, and so is asked again. */
function isBadReply(answer: AnswerRecord): boolean {
  if (isOutage({ answer }) || answer.code === "missing_answer" || answer.code === "response_too_large") return false;
  return answer.status === "invalid" || answer.status === "refused";
}

/** As measured, without distributions. Answers are unpacked one question at a time, for all engines together. */
function bytesToScore({ cases, engines, repeats }: Plan): number {
  return cases.length * (750 + 300 * engines.length * repeats);
}

/** A plan joined to the journal lines that still answer it. Lines for edited cases, questions or engines are ignored. */
export class Run {
  /** Known cost of every call in the journal, whether or not its answer is still used. */
  spentUsd = 0;
  /** What lower prices took off that sum. A price cut refunds nothing, so a cap still counts it. */
  markedDownUsd = 0;
  /** The calls whose cost is unknown, and so is not in that sum. */
  unpricedCalls = 0;
  /** How the latest `bench` command ended; null if it was killed or is still going. */
  outcome: string | null = null;
  readonly warnings: string[];
  private readonly positions: ReadonlyMap<string, number>;
  /** For each case, how many questions the cases before it ask. */
  private readonly askedBefore: number[] = [];
  /** For each question id, the positions of the cases that ask it. */
  private readonly askers = new Map<string, number[]>();
  private readonly commands = new Set<string>();
  private readonly bySetup: ReadonlyMap<string, EngineAnswers>;

  constructor(
    readonly folder: string,
    readonly plan: Plan,
  ) {
    requireHeap(folder, bytesToScore(plan));
    this.warnings = copiesWarning(plan);
    this.positions = new Map(plan.cases.map(({ key }, position) => [key, position]));
    for (const { id } of plan.questions) this.askers.set(id, []);
    let asked = 0;
    for (const [position, { questions }] of plan.cases.entries()) {
      this.askedBefore.push(asked);
      asked += questions.length;
      for (const at of questions) this.askers.get(plan.questions[at]!.id)!.push(position);
    }
    const cells = asked * plan.repeats;
    this.bySetup = new Map(
      plan.engines.map((engine) => [
        engine.setup,
        {
          engine,
          seen: new Set(engine.seen),
          store: new AnswerStore(cells),
          badReplies: new Map(),
          worked: new Set(),
          unpricedCalls: 0,
        },
      ]),
    );
  }

  /** Question ids, in the order they are first asked. */
  get questionIds(): string[] {
    return [...this.askers.keys()];
  }

  /** The cutoff of a ranking; undefined for any other question. */
  rankingOf(questionId: string): { readonly k: number } | undefined {
    return this.plan.questions.find(({ id }) => id === questionId)?.ranking;
  }

  engine(name: string): RunEngine {
    const engine = this.plan.engines.find((candidate) => candidate.name === name);
    if (engine) return engine;
    const names = this.plan.engines.map((candidate) => candidate.name);
    throw usageError(this.folder, `this run has no engine ${quoted(name)}.`, suggest(name, names));
  }

  /** In the order of the cases, then of the repeats. Each call unpacks them afresh. */
  observations(engine: string, questionId: string): Observation[] {
    const { store } = this.bySetup.get(this.engine(engine).setup)!;
    const { cases, questions, repeats } = this.plan;
    const rows: Observation[] = [];
    let order = 0;
    for (const position of this.askers.get(questionId) ?? []) {
      const runCase = cases[position]!;
      // Most cases ask their questions in the order of the case before.
      if (questions[runCase.questions[order]!]?.id !== questionId) {
        order = runCase.questions.findIndex((at) => questions[at]!.id === questionId);
      }
      for (let repeat = 0; repeat < repeats; repeat++) {
        const given = store.get(this.cellOf(position, order, repeat));
        if (!given) continue;
        rows.push(observe(runCase, questions[runCase.questions[order]!]!, repeat, given));
        if (rows.length % 1024 === 1023) requireHeap(this.folder, 0);
      }
    }
    return rows;
  }

  unpricedCallsTo(engine: string): number {
    return this.bySetup.get(this.engine(engine).setup)!.unpricedCalls;
  }

  /** How many cases this engine is meant to be asked this question about. */
  plannedCases(engine: string, questionId: string): number {
    const { seen } = this.bySetup.get(this.engine(engine).setup)!;
    const { cases } = this.plan;
    // A query with even one candidate that the engine was trained on cannot be scored.
    const spoilt = new Set(
      seen.size > 0 ? cases.flatMap((row) => (seen.has(row.key) && row.candidate?.query) || []) : [],
    );
    const counts = (row: RunCase): boolean =>
      startsCase(row) && !seen.has(row.key) && !spoilt.has(row.candidate?.query ?? "");
    return (this.askers.get(questionId) ?? []).reduce((count, position) => count + Number(counts(cases[position]!)), 0);
  }

  /** Whether the case at this position still has a question that the engine has not answered on this repeat. */
  needs(engine: RunEngine, position: number, repeat: number): boolean {
    const answers = this.bySetup.get(engine.setup)!;
    const { key, questions } = this.plan.cases[position]!;
    return (
      !answers.seen.has(key) && questions.some((_, order) => !isSettled(answers, this.cellOf(position, order, repeat)))
    );
  }

  add(event: JournalEvent): void {
    if (event.event === "decision") this.addDecision(event);
    else if (event.event === "run_start") this.addCommand(event.run_id);
    else if (event.event === "engine") this.addEngine(event);
    else if (event.event === "run_outcome") this.outcome = event.outcome;
  }

  /** Adds all that the folder's journal holds. */
  async readJournal(): Promise<this> {
    if (!existsSync(join(this.folder, JOURNAL_FOLDER))) return this;
    const { warnings } = await readJournal(await journalFiles(this.folder), (event) => this.add(event));
    this.warnings.push(...warnings);
    return this;
  }

  private addCommand(id: string): void {
    if (this.commands.has(id)) {
      throw inputError(this.folder, "its journal holds one file's events twice.", "Delete the file that is a copy.");
    }
    this.commands.add(id);
    this.outcome = null;
  }

  private addEngine(record: EngineRecord): void {
    const answers = this.bySetup.get(record.setup);
    if (!answers) return;
    answers.formerly = samePrice(record, answers.engine) ? undefined : record;
    const warning = `${record.name}: its price has changed, so earlier answers are costed at the new one where their tokens allow it.`;
    if (answers.formerly && !this.warnings.includes(warning)) this.warnings.push(warning);
  }

  private addSpending(now: DecisionEvent, journalled: DecisionEvent, answers: EngineAnswers | undefined): void {
    const cost = now.cost_usd ?? knownCost(now.calls);
    this.spentUsd += cost;
    this.markedDownUsd += Math.max(0, (journalled.cost_usd ?? knownCost(journalled.calls)) - cost);
    const unpriced = now.cost_usd === null ? now.calls.filter((call) => call.cost_usd === null).length : 0;
    this.unpricedCalls += unpriced;
    if (answers) answers.unpricedCalls += unpriced;
  }

  private addDecision(given: DecisionEvent): void {
    const answers = this.bySetup.get(given.setup);
    const event = answers?.formerly ? repriced(given, answers.formerly, answers.engine) : given;
    this.addSpending(event.cost_usd === null && given.cost_usd !== null ? given : event, given, answers);
    const position = this.positions.get(event.case_key ?? "");
    const repeat = event.repeat ?? 0;
    if (!answers || position === undefined || repeat >= this.plan.repeats) return;
    const runCase = this.plan.cases[position]!;
    if (answers.seen.has(runCase.key) || (answers.engine.joint && !this.askedTogether(runCase, event))) return;

    for (const [order, at] of runCase.questions.entries()) {
      const question = this.plan.questions[at]!;
      const inPlace = event.answers[order];
      const answer =
        inPlace?.question === question.id ? inPlace : event.answers.find((a) => a.question === question.id);
      if (answer?.question_hash !== question.hash) continue;
      const cell = this.cellOf(position, order, repeat);
      if (isSettled(answers, cell)) continue;
      if (answer.status === "ok" && !answer.forced) answers.worked.add(event.run_id);
      if (isBadReply(answer)) answers.badReplies.set(cell, event.run_id);
      else answers.badReplies.delete(cell);
      const earlier = answers.store.peek(cell);
      const replaced = earlier?.answer.status === "unavailable" ? earlier.replaced : earlier?.answer.status;
      answers.store.set(cell, measured(answer, event, replaced));
    }
  }

  private cellOf(position: number, order: number, repeat: number): number {
    return (this.askedBefore[position]! + order) * this.plan.repeats + repeat;
  }

  private askedTogether({ questions }: RunCase, { answers }: DecisionEvent): boolean {
    const same = (at: number, order: number): boolean =>
      answers[order]!.question_hash === this.plan.questions[at]!.hash;
    return answers.length === questions.length && questions.every(same);
  }
}

/** Opens the folder that `bench` wrote. */
export async function openRun(folder: string): Promise<Run> {
  return new Run(folder, await readPlan(folder)).readJournal();
}
