import type { Engine } from "../core/engine.js";
import type { ContractInput } from "../formats/jevcheck/contract.js";

/** Where one model's answers come from: a replay file, or else an engine. */
export interface AnswerSource {
  /** The pinned model that must have answered. */
  readonly model?: string;
  /** A replay file. With it, nothing is sent. */
  readonly answers?: string;
  /** An engine of your own, or the name of a provider or of an engine in `config`. "jev" by default. */
  readonly engine?: string | Engine;
}

export interface CommonOptions {
  /** A JSON or JSONL file, or the contract itself. */
  readonly contract: string | ContractInput;
  /** A suite or providers file that defines engines. */
  readonly config?: string;
  /** Admits names such as `jev-latest`. By default, the contract's `allow_unpinned`. */
  readonly allowUnpinned?: boolean;
  /** How many times an engine is asked each case. */
  readonly repeats?: number;
  /** Requests in flight. 8 by default. */
  readonly concurrency?: number;
  readonly signal?: AbortSignal;
}

/** `model`, `answers` and `engine` are the candidate's. */
export interface ContractOptions extends CommonOptions, AnswerSource {
  /** Replaces the contract's `baseline_model`. */
  readonly baselineModel?: string;
  /** Compares with this baseline's answers in place of the expected ones. Its engine is the candidate's by default. */
  readonly baseline?: AnswerSource;
}

/** `model` is the contract's `baseline_model` by default. */
export interface RecordOptions extends CommonOptions, AnswerSource {
  readonly out: string;
}
