import { optionCheck } from "../core/options.js";
import type { AbOptions } from "./ab/ab.js";
import type { AbResults } from "./ab/summary.js";
import type { BenchResults } from "./bench.js";
import type { BenchOptions } from "./options.js";

export type { Comparison, EngineResult } from "../run/results.js";
export type { Application, Turn, TurnReply } from "./ab/application.js";
export type { AbOptions, AbResults, BenchOptions, BenchResults };

const checkBench = optionCheck<BenchOptions>("bench")(
  "suite",
  "name",
  "cases",
  "train",
  "questions",
  "policies",
  "notes",
  "engines",
  "out",
  "config",
  "lock",
  "repeats",
  "concurrency",
  "limit",
  "maxCost",
  "rate",
  "seed",
  "signal",
  "onProgress",
  "onNote",
);

/** Asks each engine about each case, keeps every answer in the run's folder, and scores them. */
export async function bench(options: BenchOptions): Promise<BenchResults> {
  checkBench(options);
  const { runBench } = await import("./bench.js");
  return (await runBench(options)).results;
}

const checkAb = optionCheck<AbOptions>("ab")(
  "app",
  "cases",
  "repeats",
  "timeoutMs",
  "out",
  "seed",
  "signal",
  "onProgress",
  "setupUrl",
  "tokenEnv",
);

/** Runs each case through a whole application with decisions off and on, and compares the two. */
export async function ab<Context>(options: AbOptions<Context>): Promise<AbResults> {
  checkAb(options as AbOptions);
  return (await import("./ab/ab.js")).runAb(options as AbOptions);
}
