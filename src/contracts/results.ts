import type { Finding, Outcome } from "./rules.js";

export interface Change extends Finding {
  readonly question: string;
}

export interface CaseResult {
  readonly id: string;
  /** The worst of its questions. */
  readonly outcome: Outcome;
  readonly changes: readonly Change[];
}

export interface ModelNames {
  readonly requested: string;
  /** As the replies named it. Empty for a baseline that was not consulted. */
  readonly answered: readonly string[];
}

/** What `contract eval --json` and `contract compare --json` print. The counts are of cases. */
export interface ContractReport {
  readonly v: 1;
  readonly mode: "eval" | "compare";
  readonly name: string;
  readonly verdict: "compatible" | "breaking";
  readonly baseline: ModelNames;
  readonly candidate: ModelNames;
  readonly cases: number;
  readonly unchanged: number;
  readonly confidence_regressions: number;
  readonly answer_flips: number;
  readonly fixed: number;
  readonly unstable: number;
  readonly results: readonly CaseResult[];
  readonly warnings: readonly string[];
}

export interface Recording {
  readonly v: 1;
  readonly mode: "record";
  readonly name: string;
  readonly baseline: ModelNames;
  readonly cases: number;
  readonly out: string;
  readonly warnings: readonly string[];
}

/** "jev-preview → jev-1.13.0" when the name asked for stood for another. */
export function modelLabel({ requested, answered }: ModelNames): string {
  return answered.every((name) => name === requested) ? requested : `${requested} → ${answered.join(", ")}`;
}

/** The counts by their names in reports. Those that jevcheck lacks are left out at zero. */
export function tallies(report: ContractReport): (readonly [name: string, cases: number])[] {
  const own = (["fixed", "unstable"] as const).filter((name) => report[name] > 0);
  return [
    ["unchanged", report.unchanged],
    ["confidence regressions", report.confidence_regressions],
    ["behavioral flips", report.answer_flips],
    ...own.map((name) => [name, report[name]] as const),
  ];
}

export function changeLines({ id, changes }: CaseResult): string[] {
  return changes.map(({ question, detail, outcome }) => `${id} ${question}: ${detail}  [${outcome}]`);
}
