import type { BenchResults } from "./bench.js";
import type { BenchOptions } from "./options.js";

export type { Comparison, EngineResult } from "../run/results.js";
export type { BenchOptions, BenchResults };

/** Asks each engine about each case, keeps every answer in the run's folder, and scores them. */
export async function bench(options: BenchOptions): Promise<BenchResults> {
  const { runBench } = await import("./bench.js");
  return (await runBench(options)).results;
}
