import type { AbOptions } from "./ab/ab.js";
import type { AbResults } from "./ab/summary.js";
import type { BenchResults } from "./bench.js";
import type { BenchOptions } from "./options.js";

export type { Comparison, EngineResult } from "../run/results.js";
export type { Application, Turn, TurnReply } from "./ab/application.js";
export type { AbOptions, AbResults, BenchOptions, BenchResults };

/** Asks each engine about each case, keeps every answer in the run's folder, and scores them. */
export async function bench(options: BenchOptions): Promise<BenchResults> {
  const { runBench } = await import("./bench.js");
  return (await runBench(options)).results;
}

/** Runs each case through a whole application with decisions off and on, and compares the two. */
export async function ab<Context>(options: AbOptions<Context>): Promise<AbResults> {
  return (await import("./ab/ab.js")).runAb(options as AbOptions);
}
