import { inputError } from "../../core/errors.js";
import type { JsonObject } from "../../core/json.js";
import { quoted, suggest } from "../../core/nearest.js";
import { type PreparedQuestion, prepareQuestions } from "../../core/prepare.js";
import { NO_OPTION } from "../../core/question.js";
import type { ActionStatus } from "../../journal/events.js";
import type { ActionOptions, Journal, LabelOptions, LabelValue } from "../../tracing/journal.js";
import { Refusal } from "../refusal.js";
import type { Asking } from "./questions.js";

const ACTION_KEYS = ["decision_id", "status", "reason", "details"];
const LABEL_KEYS = ["decision_id", "question", "expected", "acceptable", "unlisted", "source", "labeler"];
const DECISION_ID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
/** A generation ends at either, since an application may make up new questions for each request. */
const GENERATION = { decisions: 10_000, questionCharacters: 2 ** 22 };

type Asked = readonly PreparedQuestion[];

/** Journals what callers say came of their decisions. */
export class Feedback {
  /** The latest decisions, in two generations, so that forgetting the older is one step. */
  private newer = new Map<string, Asked>();
  private older = new Map<string, Asked>();
  private readonly sets = new Set<Asked>();
  private characters = 0;

  constructor(private readonly journal: Journal) {}

  remember(id: string, { questions, characters }: Asking): void {
    if (this.newer.size >= GENERATION.decisions || this.characters >= GENERATION.questionCharacters) {
      [this.older, this.newer, this.characters] = [this.newer, new Map(), 0];
      this.sets.clear();
    }
    const asked = prepareQuestions(questions);
    if (!this.sets.has(asked)) this.characters += characters;
    this.sets.add(asked);
    this.newer.set(id, asked);
  }

  action(body: JsonObject): object {
    const { id, given } = fieldsOf(body, ACTION_KEYS);
    if (typeof given.status !== "string") throw inputError("status", "it is missing.", 'Send one, such as "applied".');
    return receipt(this.journal.action(id, given.status as ActionStatus, given as ActionOptions), this.askedIn(id));
  }

  label(body: JsonObject): object {
    const { id, given } = fieldsOf(body, LABEL_KEYS);
    const asked = this.askedIn(id);
    const question = asked ? checkLabel(given, asked) : given.question;
    return receipt(this.journal.label(id, given.expected as LabelValue, { ...given, question } as LabelOptions), asked);
  }

  private askedIn(id: string): Asked | undefined {
    return this.newer.get(id) ?? this.older.get(id);
  }
}

/** Many languages write null for a field that is not set. */
function fieldsOf(body: JsonObject, keys: readonly string[]): { id: string; given: JsonObject } {
  const stray = Object.keys(body).find((key) => !keys.includes(key));
  if (stray !== undefined) throw inputError("body", `unknown key ${quoted(stray)}.`, suggest(stray, keys));
  const { decision_id: id } = body;
  if (typeof id !== "string" || !DECISION_ID.test(id)) {
    throw inputError("decision_id", "it is not a decision's id.", "Send the `sureline.id` of its reply.");
  }
  return { id, given: Object.fromEntries(Object.entries(body).filter(([, value]) => value !== null)) };
}

/** A misspelt label would count as the model's error. Gives the id of the question that is labelled. */
function checkLabel({ question, expected, acceptable = [], unlisted }: JsonObject, asked: Asked): string {
  const ids = asked.map(({ id }) => id);
  const labelled = question === undefined && asked.length === 1 ? asked[0] : asked.find(({ id }) => id === question);
  if (!labelled) {
    const remedy = suggest(typeof question === "string" ? question : "", ids);
    throw inputError("question", "it does not name one of the decision's questions.", remedy);
  }
  // The journal refuses a value that is no answer at all.
  const values = [expected, acceptable].flat().filter((value) => value !== undefined && typeof value !== "object");
  // Only a choice can have a right answer that it does not list.
  const open = labelled.type === "choice";
  const known = open ? [...labelled.outcomes, NO_OPTION] : labelled.outcomes;
  const stray = values.map(String).find((value) => !known.includes(value));
  if (stray === undefined || (open && unlisted === true)) return labelled.id;
  const remedy = suggest(stray, labelled.outcomes) + (open ? ' If none of them is right, add "unlisted": true.' : "");
  throw inputError("label", `${quoted(stray)} is not an answer to ${quoted(labelled.id)}.`, remedy);
}

function receipt(written: boolean, asked: Asked | undefined): object {
  if (written) return { recorded: true, checked: asked !== undefined };
  throw new Refusal(503, "journal_failed", "The journal cannot be written, so this was not kept. Send it again later.");
}
