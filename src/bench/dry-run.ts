import { isForced } from "../core/define-engine.js";
import type { RequestPreview } from "../core/engine.js";
import { prepareRequest } from "../core/prepare.js";
import { caseCount } from "../run/plan.js";
import { Run } from "../run/run.js";
import { Budget, estimateCost } from "./budget.js";
import type { BenchOptions } from "./options.js";
import { setUp } from "./setup.js";
import { remainingWork, requestFor } from "./work.js";

export interface EngineForecast {
  readonly engine: string;
  /** Still to be made, without retries. */
  readonly requests: number;
  /** From the size of each request; null without a price. */
  readonly estimated_cost_usd: number | null;
  /** The first request, exactly as it would be sent. Null for an engine that sends none. */
  readonly request: RequestPreview | null;
}

export interface Forecast {
  readonly dry_run: true;
  readonly cases: number;
  readonly requests: number;
  readonly estimated_cost_usd: number | null;
  readonly engines: readonly EngineForecast[];
  readonly assumptions: readonly string[];
  readonly warnings: readonly string[];
}

/** What `bench` would do with these options. It sends nothing, writes nothing and needs no key. */
export async function forecast(options: BenchOptions): Promise<Forecast> {
  const { folder, suite, plan, engines, assumptions, close } = await setUp(options);
  try {
    if (options.maxCost !== undefined) Budget.checkPrices(engines);
    const run = await new Run(folder, plan).readJournal();
    const tasks = remainingWork(run, engines, options.limit).flatMap((heat) => heat.tasks);
    const forecasts = engines.map((engine): EngineForecast => {
      const requests = tasks
        .filter(({ contenders }) => contenders.some((contender) => contender.engine === engine))
        .map(({ position }) => requestFor(suite.cases[position]!))
        .filter((request) => !prepareRequest(request).every(isForced));
      return {
        engine: engine.name,
        requests: requests.length,
        estimated_cost_usd: total(requests.map((request) => estimateCost(engine, request))),
        request: (requests[0] && engine.preview?.(requests[0])) ?? null,
      };
    });
    return {
      dry_run: true,
      cases: caseCount(plan),
      requests: total(forecasts.map(({ requests }) => requests))!,
      estimated_cost_usd: total(forecasts.map(({ estimated_cost_usd }) => estimated_cost_usd)),
      engines: forecasts,
      assumptions,
      warnings: plan.warnings,
    };
  } finally {
    await close();
  }
}

function total(amounts: readonly (number | null)[]): number | null {
  return amounts.reduce((sum, amount) => (sum === null || amount === null ? null : sum + amount), 0);
}
