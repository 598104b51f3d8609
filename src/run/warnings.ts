import { count } from "../core/format.js";
import { groupBy } from "../core/group.js";
import type { Plan } from "./plan.js";
import type { EngineResult } from "./results.js";

/** What a reader must know before trusting these figures. A remark true of several questions is made once. */
export function warningsAbout(results: readonly EngineResult[]): string[] {
  return [...new Set(results.flatMap((result) => [...remarksOn(result)]))];
}

/** Real traffic repeats itself, so copies count. This many of them more likely means a padded file or a wrong column. */
export function copiesWarning({ cases }: Plan): string[] {
  const alone = cases.filter((one) => one.state_hash !== null && one.group === undefined && !one.candidate);
  const distinct = new Set(alone.map((one) => one.state_hash + one.questions.join())).size;
  if (distinct >= 0.8 * alone.length) return [];
  return [
    `${count(alone.length, "case")} hold only ${count(distinct, "distinct state")}, and each counts as evidence of its own. Unless your traffic repeats like this, check \`cases.state\`, or map \`cases.group\` to the same column.`,
  ];
}

function* remarksOn(result: EngineResult): Generator<string> {
  const { engine, question } = result;
  for (const [stage, models] of groupBy(result.models, (model) => model.engine)) {
    if (models.length === 1) continue;
    const list = models.map(({ model, answered }) => `${model ?? "an unnamed model"} (${answered})`).join(", ");
    yield `${stage}: more than one model answered, and its figures mix them: ${list}. Pin the model and use a new --out.`;
  }
  if (result.answered_on_resume > 0) {
    yield `${engine}: ${count(result.answered_on_resume, "answer")} to ${question} came only when asked again after a bad reply. A single pass would score lower.`;
  }
  if (result.ranking?.without_relevant) {
    yield `${question}: the figures leave out ${count(result.ranking.without_relevant, "query", "queries")} with no relevant candidate.`;
  }
  if (result.truncated > 0) yield `${engine}: read only part of the state for ${count(result.truncated, "answer")}.`;
  if (result.self_reported)
    yield `${engine}: its probabilities are numbers that a language model wrote, not measured ones.`;
  if (result.ece !== null && result.without_probability > 0) {
    yield `${engine}: the ECE on ${question} leaves out ${count(result.without_probability, "answer")} with no probability.`;
  }
  if (result.usd_per_1k !== null && result.unpriced_attempts > 0) {
    yield `${engine}: its cost leaves out ${count(result.unpriced_attempts, "attempt")} that brought no reply and may have been billed.`;
  }
}
