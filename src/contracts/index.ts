import { optionCheck } from "../core/options.js";
import type { ContractOptions, RecordOptions } from "./options.js";
import type { ContractReport, Recording } from "./results.js";
import type { UpgradeOptions, UpgradeReport } from "./upgrade/results.js";

export type { ContractInput } from "../formats/jevcheck/contract.js";
export type { ContractOptions, ContractReport, UpgradeOptions, UpgradeReport };

const checkContractOptions = optionCheck<ContractOptions>("checkContract")(
  "contract",
  "config",
  "allowUnpinned",
  "repeats",
  "concurrency",
  "signal",
  "model",
  "answers",
  "engine",
  "baselineModel",
  "baseline",
);

/** Judges a candidate's answers by a contract, or by a baseline's. Rejects when it cannot judge. */
export async function checkContract(options: ContractOptions): Promise<ContractReport> {
  checkContractOptions(options);
  return (await import("./check.js")).runCheck(options);
}

/** `checkContract` for a test: it throws an `AssertionError` that lists what broke. */
export async function assertContract(options: ContractOptions): Promise<ContractReport> {
  return (await import("./assert.js")).assertCompatible(await checkContract(options));
}

const checkRecord = optionCheck<RecordOptions>("recordContract")(
  "contract",
  "config",
  "allowUnpinned",
  "repeats",
  "concurrency",
  "signal",
  "model",
  "answers",
  "engine",
  "out",
);

/** Writes a baseline's answers to a replay file. */
export async function recordContract(options: RecordOptions): Promise<Recording> {
  checkRecord(options);
  return (await import("./check.js")).runRecord(options);
}

const checkUpgrade = optionCheck<UpgradeOptions>("upgrade")(
  "run",
  "from",
  "to",
  "margin",
  "questions",
  "labels",
  "out",
  "includeText",
  "lock",
  "newLock",
);

/** Tests whether one engine of a run can replace another. It calls no engine. */
export async function upgrade(options: UpgradeOptions): Promise<UpgradeReport> {
  checkUpgrade(options);
  return (await import("./upgrade/upgrade.js")).runUpgrade(options);
}
