import { usageError } from "../core/errors.js";
import { checkNames } from "../core/options.js";
import { isAmount } from "../core/ranges.js";
import { DAY_MS } from "../core/units.js";
import type { Evaluation } from "./evaluator.js";

export interface LiveBudget {
  /** The most calls of the evaluator in a period. */
  readonly calls?: number;
  /** The most dollars in a period. */
  readonly usd?: number;
  /** The most that one evaluation can cost. It is set aside before each, and charged when the cost is unknown. */
  readonly usdEach?: number;
  /** A day by default, from midnight UTC. */
  readonly periodMs?: number;
}

interface Period {
  readonly number: number;
  calls: number;
  /** With what is set aside for evaluations in flight. */
  usd: number;
  /** A cost was unknown, with nothing to stand in for it. */
  blind: boolean;
}

/** Counts a period's calls and dollars before they are spent, so that calls in flight cannot overrun it together. */
export class Ledger {
  /** With no ceiling on one evaluation's cost, only its bill says whether there is room for another. */
  readonly oneAtATime: boolean;
  private period: Period = { number: -1, calls: 0, usd: 0, blind: false };
  private dearest: number | undefined;

  constructor(private readonly budget: LiveBudget = {}) {
    checkNames("budget", budget, ["calls", "usd", "usdEach", "periodMs"]);
    for (const [name, value] of Object.entries(budget)) {
      const valid = isAmount(value) && (name !== "periodMs" || value > 0);
      if (value !== undefined && !valid)
        throw usageError(`budget.${name}`, "it is not an amount.", "Give a positive number.");
    }
    this.oneAtATime = budget.usd !== undefined && budget.usdEach === undefined;
  }

  /** Nothing more can start in this period, whatever the evaluations in flight turn out to cost. */
  get exhausted(): boolean {
    const { calls, blind } = this.current();
    return blind || calls + 1 > (this.budget.calls ?? Infinity);
  }

  /** Makes room for one evaluation, and gives the function that settles its bill; undefined when there is none. */
  admit(): ((evaluation: Evaluation<unknown>) => void) | undefined {
    const { usd = Infinity, usdEach } = this.budget;
    const period = this.current();
    const reserved = Math.max(usdEach ?? 0, this.dearest ?? 0);
    if (this.exhausted || period.usd >= usd || period.usd + reserved > usd * (1 + 1e-9)) return undefined;
    period.calls++;
    period.usd += reserved;
    return ({ costUsd, calls }) => {
      if (costUsd !== null) {
        if (costUsd > 0) this.dearest = Math.max(this.dearest ?? 0, costUsd);
        period.usd += costUsd - reserved;
        return;
      }
      // An attempt that brought no reply may have been billed like any other. A reply with no price could cost anything.
      const unpriced = calls.filter((call) => call.costUsd === null);
      const known = calls.reduce((sum, call) => sum + (call.costUsd ?? 0), 0);
      period.usd +=
        usdEach === undefined ? known + reserved * Math.max(0, unpriced.length - 1) : Math.max(0, known - reserved);
      const unbounded = this.dearest === undefined || unpriced.some(({ status }) => status !== "unavailable");
      if (!this.oneAtATime || !unbounded) return;
      period.blind = true;
      const remedy = "Give the evaluator a price, or set budget.usdEach.";
      process.emitWarning(
        `Live evaluation is paused until the next period: a cost is unknown. ${remedy}`,
        "SurelineWarning",
      );
    };
  }

  private current(): Period {
    const number = Math.floor(Date.now() / (this.budget.periodMs ?? DAY_MS));
    if (number > this.period.number) this.period = { number, calls: 0, usd: 0, blind: false };
    return this.period;
  }
}
