import { judgeQuestion, overall, type Terms } from "./judge.js";
import type { Pair } from "./pairs.js";
import type { QuestionVerdict, RateVerdict } from "./results.js";

/** What a guard catches is rare, so accuracy would hide the loss of all of it. Yeses and noes must each pass too. */
export function withGuardRates(whole: QuestionVerdict, pairs: readonly Pair[], terms: Terms): QuestionVerdict {
  function rateOn(truth: string): RateVerdict {
    const side = pairs.filter(({ label }) => label?.acceptable.length === 1 && label.expected === truth);
    const { verdict, cases, difference, interval } = judgeQuestion(whole.question, side, terms);
    // A disagreement without a label may belong to either side.
    return {
      verdict: whole.to_label > 0 && verdict === "pass" ? "inconclusive" : verdict,
      cases,
      difference,
      interval,
    };
  }
  const guard = { recall: rateOn("true"), specificity: rateOn("false") };
  return { ...whole, guard, verdict: overall([whole, guard.recall, guard.specificity]) };
}
