import type { Decision, DecisionRequest, Engine } from "../core/engine.js";
import { usageError } from "../core/errors.js";
import { costOf, estimateTokens, isFree } from "../core/price.js";
import type { Run } from "../run/run.js";

/** The likely cost of a request, from the size of its body; null without a price. */
export function estimateCost(engine: Engine, request: DecisionRequest): number | null {
  const price = engine.info?.price;
  if (price === undefined || isFree(price)) return price ? 0 : null;
  const body = engine.preview ? (engine.preview(request)?.body ?? "") : JSON.stringify(request);
  return costOf(price, estimateTokens(body), 0);
}

export type BudgetStop = "cost_limit" | "unknown_cost";

/** Holds spending under a cap by setting aside the likely cost of each request before it is sent. */
export class Budget {
  stopped?: BudgetStop;
  private reserved = 0;
  private inFlight = 0;
  private waiting: (() => void)[] = [];
  private readonly dearest = new Map<Engine, number>();

  private spentUsd: number;

  /** A resumed run starts from what it has spent, and from the bills that it has seen. An unknown one counts as the dearest. */
  constructor(
    private readonly capUsd: number,
    run?: Run,
    engines: readonly Engine[] = [],
  ) {
    this.spentUsd = run ? run.spentUsd + run.markedDownUsd : 0;
    for (const engine of engines) {
      const earlier = run?.questionIds.flatMap((question) => run.observations(engine.name, question)) ?? [];
      const dearest = earlier.reduce((most, { costUsd }) => Math.max(most, costUsd ?? 0), 0);
      if (dearest > 0) this.dearest.set(engine, dearest);
      this.spentUsd += dearest * (run?.unpricedCallsTo(engine.name) ?? 0);
    }
  }

  static checkPrices(engines: readonly Engine[]): void {
    const unpriced = engines.find(({ info }) => info?.price === undefined);
    if (!unpriced) return;
    const remedy = "Set its `input_per_million_usd` (0 if it is free), or leave the cap out.";
    throw usageError("--max-cost", `the price of ${unpriced.name} is unknown, so no cap can hold.`, remedy);
  }

  /** Waits for room for one request to each engine. Resolves with the amounts set aside, or undefined at the cap. */
  async reserve(engines: readonly Engine[], request: DecisionRequest): Promise<number[] | undefined> {
    const estimates = engines.map((engine) => estimateCost(engine, request)!);
    while (!this.stopped) {
      const amounts = engines.map((engine, at) => Math.max(estimates[at]!, this.dearest.get(engine) ?? 0));
      const needed = amounts.reduce((sum, amount) => sum + amount, 0);
      const fits = needed === 0 || this.spentUsd + this.reserved + needed <= this.capUsd * (1 + 1e-9);
      // Until a bill has been seen, an estimate may be far too low, so requests go one at a time.
      const proven = engines.every((engine) => this.dearest.has(engine) || isFree(engine.info?.price));
      if (fits && (proven || this.inFlight === 0)) {
        this.reserved += needed;
        this.inFlight += engines.length;
        return amounts;
      }
      if (this.inFlight === 0) this.stopped = "cost_limit";
      else await new Promise<void>((resume) => this.waiting.push(resume));
    }
    return undefined;
  }

  /** An attempt with no reply may have been billed, so it is charged at the estimate. */
  settle(engine: Engine, reserved: number, decision: Decision | undefined): void {
    const calls = decision?.calls ?? [];
    const cost = decision?.costUsd ?? calls.reduce((sum, call) => sum + (call.costUsd ?? reserved), 0);
    if (calls.some((call) => call.costUsd === null && call.status === "ok")) this.stopped = "unknown_cost";
    if (calls.some((call) => call.status === "ok"))
      this.dearest.set(engine, Math.max(cost, this.dearest.get(engine) ?? 0));
    this.spentUsd += cost;
    this.reserved -= reserved;
    this.inFlight--;
    for (const resume of this.waiting.splice(0)) resume();
  }
}
