import type { ContractOptions, RecordOptions } from "./options.js";
import type { ContractReport, Recording } from "./results.js";
import type { UpgradeOptions, UpgradeReport } from "./upgrade/results.js";

export type { ContractInput } from "../formats/jevcheck/contract.js";
export type { ContractOptions, ContractReport, UpgradeOptions, UpgradeReport };

/** Judges a candidate's answers by a contract, or by a baseline's. Rejects when it cannot judge. */
export async function checkContract(options: ContractOptions): Promise<ContractReport> {
  return (await import("./check.js")).runCheck(options);
}

/** `checkContract` for a test: it throws an `AssertionError` that lists what broke. */
export async function assertContract(options: ContractOptions): Promise<ContractReport> {
  return (await import("./assert.js")).assertCompatible(await checkContract(options));
}

/** Writes a baseline's answers to a replay file. */
export async function recordContract(options: RecordOptions): Promise<Recording> {
  return (await import("./check.js")).runRecord(options);
}

/** Tests whether one engine of a run can replace another. It calls no engine. */
export async function upgrade(options: UpgradeOptions): Promise<UpgradeReport> {
  return (await import("./upgrade/upgrade.js")).runUpgrade(options);
}
