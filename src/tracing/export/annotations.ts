import { isRecord } from "../../core/json.js";
import { quoted, suggest } from "../../core/nearest.js";
import { readRecords } from "../../formats/records/index.js";
import { isBlank } from "../../formats/records/values.js";
import { newEvent } from "../../journal/events.js";
import { labelReaders, type Written } from "../../suite/labels.js";
import type { Spooled } from "../recorded.js";

/**
 * Applies a file of labels over those of the journal: `review.jsonl` filled in, or DecisionMetrics' label rows.
 * Resolves with warnings.
 */
export async function applyAnnotations(
  path: string,
  decisions: ReadonlyMap<string, Spooled>,
  exclusionOf: (recorded: Spooled) => string | undefined,
): Promise<string[]> {
  const records = await readRecords(path, { names: ["decision_id", "question", "label"] });
  const idColumn = await records.require("decision_id", "--labels");
  const labelColumn = await records.require("label", "--labels");
  const questionColumn = records.optional("question");
  const hashColumn = records.optional("packet_hash");
  const seen = new Set<string>();
  let weighted = false;
  await records.each((row) => {
    const given = labelColumn.read(row);
    if (isBlank(given)) return;
    const refuse = (problem: string, remedy: string): Error => records.error(row, undefined, problem, remedy);
    const id = records.name(row, idColumn) ?? "";
    const recorded = decisions.get(id);
    if (!recorded)
      throw refuse(`no decision ${quoted(id)} has its inputs in these journals.`, "Check the id and the paths.");
    const hash = hashColumn?.read(row);
    if (hash && hash !== recorded.decision.state_hash)
      throw refuse("`packet_hash` is not this decision's.", "Check that the labels belong to these journals.");
    const excluded = exclusionOf(recorded);
    if (excluded)
      throw refuse(`this decision is excluded as ${excluded}.`, `Delete the row, or add --keep ${excluded}.`);

    const readers = labelReaders(recorded.request().questions);
    const asked = [...readers.keys()];
    const question = records.name(row, questionColumn) ?? (asked.length === 1 ? asked[0]! : "");
    const reader = readers.get(question);
    if (!reader) throw refuse("`question` names none of the decision's questions.", suggest(question, asked));
    const key = JSON.stringify([id, question]);
    if (seen.has(key)) throw refuse("this answer is labelled twice.", "Delete one of the rows.");
    seen.add(key);

    const fields = isRecord(given) ? given : {};
    const target = (isRecord(given) ? (fields.choice ?? fields.answer ?? fields.level ?? "") : given) as Written;
    // DecisionMetrics' `level` counts from 0 whatever the levels are called.
    const expected = typeof fields.level === "number" ? reader.question.outcomes[fields.level] : reader.read(target);
    if (expected === undefined) throw refuse(reader.explain(target).problem, reader.explain(target).remedy);
    weighted ||= (fields.weight ?? 1) !== 1;
    const source = typeof fields.source === "string" ? fields.source : undefined;
    recorded.labels.set(question, newEvent("label", recorded.decision.run_id, { decision_id: id, expected, source }));
  });
  return weighted ? [`${path}: cases have no weights, so each label counts once.`] : [];
}
