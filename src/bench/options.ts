import type { Engine } from "../core/engine.js";
import { usageError } from "../core/errors.js";
import { requireWhole } from "../core/ranges.js";
import type { SuiteConfig } from "../suite/schema.js";

export interface Progress {
  /** What is going on, such as the engines being asked. */
  readonly activity: string;
  readonly done: number;
  readonly total: number;
  readonly spentUsd: number;
}

export interface BenchOptions extends Partial<Omit<SuiteConfig, "engines">> {
  /** A suite file or a case file. Without it, give `cases` and `questions` here. */
  readonly suite?: string | SuiteConfig;
  /** Engines of your own, and names from the suite or of providers. By default, all of the suite's. */
  readonly engines?: readonly (string | Engine)[];
  /** The run's folder. An existing run is resumed. By default, a new folder under `runs`. */
  readonly out?: string;
  /** A providers.toml or another suite, whose engines join the suite's and are run in their place by default. */
  readonly config?: string;
  /** A lock file, whose policies are measured as a gate would apply them. */
  readonly lock?: string;
  /** 1 by default. A resumed run keeps its own, as it does its `seed`. */
  readonly repeats?: number;
  /** Requests in flight to each engine. 8 by default. */
  readonly concurrency?: number;
  /** Asks only this many cases, drawn at random. */
  readonly limit?: number;
  /** Stops before the run, with what it spent earlier, costs more dollars than this. */
  readonly maxCost?: number;
  /** The most requests a second to each remote engine. */
  readonly rate?: number;
  readonly seed?: number;
  /** Ends the run early. It still resolves, with what was answered. */
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
  /** Told what was assumed about the files, before anything is sent. */
  readonly onNote?: (note: string) => void;
}

export function checkOptions(options: BenchOptions): void {
  requireWhole("repeats", options.repeats, 1, 1_000);
  requireWhole("concurrency", options.concurrency, 1, 1_024);
  requireWhole("limit", options.limit, 1);
  requireWhole("seed", options.seed, 0, 2 ** 31 - 1);
  if (!((options.maxCost ?? 0) >= 0)) throw usageError("max cost", "it is not an amount.", "Give dollars, from 0.");
  if (!((options.rate ?? 1) > 0)) throw usageError("rate", "it is not a rate.", "Give requests a second, above 0.");
}
