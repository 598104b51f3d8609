import { fixed, percentWithInterval } from "../core/format.js";
import type { QuestionType } from "../core/question.js";
import type { EngineResult } from "../run/results.js";

export type Column = readonly [title: string, cell: (row: EngineResult) => string];

const BY_TYPE: Readonly<Record<QuestionType, readonly Column[]>> = {
  choice: [],
  score: [
    ["within one", (row) => percentWithInterval(row.within_one, row.within_one_interval)],
    ["MAE", (row) => fixed(row.mae)],
    ["Spearman", (row) => fixed(row.spearman)],
    ["kappa", (row) => fixed(row.kappa)],
    ["weighted kappa", (row) => fixed(row.weighted_kappa)],
  ],
  noul: [
    ["precision", (row) => percentWithInterval(row.precision, row.precision_interval)],
    ["recall", (row) => percentWithInterval(row.recall, row.recall_interval)],
    ["AUROC", (row) => fixed(row.auroc)],
  ],
};

const REPEATS: Column = [
  "repeats agree",
  (row) => percentWithInterval(row.repeat_agreement, row.repeat_agreement_interval),
];

/** The figures that only some types of question, or runs with repeats, have. */
export function extraColumns(type: QuestionType, repeats: number): Column[] {
  return [...BY_TYPE[type], ...(repeats > 1 ? [REPEATS] : [])];
}
