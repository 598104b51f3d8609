import { existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { usageError } from "../../core/errors.js";
import { stateHash } from "../../core/identity.js";
import { parseJson } from "../../core/json.js";
import type { Question, State } from "../../core/question.js";
import { JOURNAL_FOLDER, journalFiles, labelFolder } from "../../journal/read.js";
import type { Database } from "../../journal/sql/database.js";
import { auditLoaded, auditPlanOf } from "../../policy/audit/audit.js";
import type { AuditReport } from "../../policy/audit/results.js";
import { DRAWN } from "../../policy/audit/sample.js";
import { loadAnswers } from "../../policy/audit/tables.js";
import { DEFAULT_LOCK, readLock } from "../../policy/lock.js";
import { type Journal, openJournal } from "../../tracing/journal.js";
import { decisionById } from "./decisions.js";
import type { ViewOptions } from "./options.js";
import { type Asked, type Inputs, type Item, Queue, replaceLabel, type Source } from "./source.js";

interface QuestionRow {
  readonly hash: string;
  readonly outcomes: readonly string[];
  readonly definition: string | null;
}

export async function journalSource(database: Database, options: ViewOptions): Promise<Source> {
  const { paths, labels: labelPath = defaultLabelPath(paths[0]!), labeler } = options;
  if (statSync(labelPath, { throwIfNoEntry: false })?.isFile()) {
    throw usageError("--labels", "a journal's labels go in new files, and this is a file.", "Name a folder.");
  }
  const plan = auditPlanOf(options);
  const found = options.lock !== undefined || existsSync(DEFAULT_LOCK) ? await readLock(options.lock) : undefined;
  const isApart = !paths.some((path) => resolve(defaultLabelPath(path)) === resolve(labelPath));
  const hasLabels = isApart && existsSync(labelPath) && (await journalFiles(labelPath)).length > 0;
  const warnings = await loadAnswers(database, hasLabels ? [...paths, labelPath] : paths, true);
  const gates = "policy IN (SELECT unnest($policies::VARCHAR[]))";
  const parameters = { policies: found?.policies.map(({ id }) => id) ?? [] };
  const isUsed =
    parameters.policies.length > 0 &&
    (await database.rows(`SELECT 1 FROM answers WHERE ${gates} LIMIT 1`, parameters)).length > 0;
  // A lock that merely lies in this folder may have nothing to do with the journal.
  const lock = isUsed || options.lock !== undefined ? found : undefined;
  // An audit needs no label for a draw that was handed over, but cases exported without those would be too easy.
  const audited = isUsed ? gates : "true";
  // Oldest first, since `holds` reaches only as far as the labels run without a gap.
  const queue = new Queue(
    await database.rows(
      `SELECT subject, question, expected IS NOT NULL AS labelled
      FROM answers LEFT JOIN labels USING (decision_id, question)
      WHERE ${DRAWN} AND ${audited} AND shadow_of IS NULL AND ms >= ${plan.since} ORDER BY ms, seq, question`,
      isUsed ? parameters : {},
    ),
  );
  let journal: Journal | undefined;
  let report: Promise<AuditReport> | undefined;

  async function save(item: Item, expected: string, isCorrection: boolean): Promise<void> {
    // A correction is made with the model's answer in sight, so the journal tells the two apart.
    const source = isCorrection ? "correction" : queue.has(item) ? "audit" : "human";
    journal ??= openJournal({ journal: labelPath, rotate: true, strict: true, metadata: { command: "view" } });
    journal.label(item.subject, expected, { question: item.question, source, labeler });
    await journal.sync();
    await replaceLabel(database, item, expected, source);
    report = undefined;
  }

  return {
    kind: "journal",
    warnings,
    queue,
    labelPath,
    inputs: (subject) => inputsOf(database, subject),
    canLabel: () => true,
    save,
    async audit() {
      report ??= lock && auditLoaded(database, lock, plan);
      return report;
    },
    close: async () => journal?.close(),
  };
}

/** Where a reader of this path will find them. Of a folder that holds `journal`, only that is read. */
function defaultLabelPath(path: string): string {
  const inner = join(path, JOURNAL_FOLDER);
  return labelFolder(existsSync(inner) ? inner : path);
}

async function inputsOf(database: Database, subject: string): Promise<Inputs | undefined> {
  const decision = await decisionById(database, subject);
  if (!decision) return undefined;
  const known = await database.rows<QuestionRow>(
    `SELECT question_hash AS hash, any_value(outcomes) AS outcomes, any_value(definition) AS definition
    FROM events WHERE event = 'question' AND list_contains($hashes, question_hash) GROUP BY 1`,
    { hashes: decision.answers.map(({ question_hash }) => question_hash) },
  );
  const questions = decision.answers.map(({ question, question_hash, type, eligible }): Asked => {
    const { outcomes = [], definition } = known.find(({ hash }) => hash === question_hash) ?? {};
    const worded = definition ? (parseJson(definition) as object as Question) : undefined;
    return { id: question, type, outcomes: eligible ?? outcomes, narrowed: eligible !== null, definition: worded };
  });
  const state = decision.state === null ? undefined : (parseJson(decision.state) as State);
  const partial = state !== undefined && stateHash(state) !== decision.state_hash;
  return { name: decision.case_id ?? subject, state, partial, questions };
}
