import type { DecisionRequest } from "../../core/engine.js";
import { inputError } from "../../core/errors.js";
import { type JsonObject, orderedObject, parseJson } from "../../core/json.js";
import { LIMITS } from "../../core/limits.js";
import { quoted } from "../../core/nearest.js";
import {
  type PreparedQuestion,
  plainQuestion,
  prepareIfAny,
  prepareQuestions,
  sealQuestions,
  withEligible,
} from "../../core/prepare.js";
import type { Questions } from "../../core/question.js";
import { MiB } from "../../core/units.js";
import type { ServedDialect } from "../../engines/dialects/served.js";
import { Refusal } from "../refusal.js";

/** A request's questions, as the engine is to be asked them. */
export interface Asking extends Pick<DecisionRequest, "questions" | "eligible"> {
  /** In the caller's order, with only the options that it offered. */
  readonly offered: readonly PreparedQuestion[];
  /** Their length as JSON. */
  readonly characters: number;
}

interface Known {
  readonly whole: PreparedQuestion;
  /** As it reads after a trip over the wire, which may flatten its wording. */
  readonly carried: PreparedQuestion;
}

const REMEMBERED_SETS = 128;

/**
 * Reads questions, and recognises those that a model was trained on or a lock was made for. No dialect has a field
 * for `eligible`, so a known choice that arrives with some options left out is taken as that choice, narrowed.
 */
export class QuestionReader {
  private readonly known: readonly Known[];
  private readonly recent = new Map<string, Asking>();

  constructor(
    private readonly served: ServedDialect,
    known: Questions,
  ) {
    const wholes = prepareIfAny(known);
    const codec = served.dialect.client({});
    this.known = wholes.map((whole) => {
      const body = parseJson(codec.encode({ state: "", questions: [whole] })) as JsonObject;
      return { whole, carried: prepare(whole.id, served.readQuestions(body)[0]![1]) };
    });
  }

  read(body: JsonObject): Asking {
    const text = JSON.stringify(body.questions ?? null);
    if (text.length > MiB) {
      throw new Refusal(413, "questions_too_large", "The questions are over 1 MiB. Move long text into the state.");
    }
    let asking = this.recent.get(text);
    if (!asking) {
      asking = { ...this.recognise(body), characters: text.length };
      if (this.recent.size >= REMEMBERED_SETS) this.recent.clear();
      this.recent.set(text, asking);
    }
    return asking;
  }

  private recognise(body: JsonObject): Omit<Asking, "characters"> {
    const given = this.served.readQuestions(body);
    if (given.length > LIMITS.questions) {
      throw inputError("questions", `there are ${given.length}.`, `Ask at most ${LIMITS.questions} at once.`);
    }
    const names = given.map(([name]) => name);
    const labelled = given.map(([name, question], at) => [name ?? unusedId(at, names), question] as const);
    const repeated = names.find((name, at) => name !== null && names.indexOf(name) !== at);
    if (typeof repeated === "string")
      throw inputError("questions", `two are named ${quoted(repeated)}.`, "Give each its own name.");

    const eligible: [string, readonly string[]][] = [];
    const entries = prepareQuestions(orderedObject(labelled) as Questions).map((sent, at) => {
      const match = this.known.find(({ whole, carried }) => {
        const named = names[at] === null ? !names.includes(whole.id) : names[at] === whole.id;
        return named && isPartOf(sent, carried);
      });
      const question = match?.whole ?? sent;
      names[at] = question.id;
      if (sent.outcomes.length < question.outcomes.length) eligible.push([question.id, sent.outcomes]);
      return [question.id, plainQuestion(question)] as const;
    });
    const questions = sealQuestions(orderedObject(entries));
    const narrowing = eligible.length > 0 ? Object.fromEntries(eligible) : undefined;
    return { questions, eligible: narrowing, offered: withEligible(prepareQuestions(questions), narrowing) };
  }
}

function prepare(id: string, question: unknown): PreparedQuestion {
  return prepareQuestions({ [id]: question } as Questions)[0]!;
}

function unusedId(position: number, names: readonly (string | null)[]): string {
  let id = `question_${position + 1}`;
  while (names.includes(id)) id = `_${id}`;
  return id;
}

/** The same question, or the same choice with some of its options, worded and ordered as they were. */
function isPartOf(sent: PreparedQuestion, known: PreparedQuestion): boolean {
  if (sent.hash === known.hash) return true;
  if (sent.type !== "choice" || known.type !== "choice" || !isSame(sent.instructions, known.instructions)) return false;
  let last = -1;
  return sent.outcomes.every((option, at) => {
    const before = last;
    last = known.positions.get(option) ?? -1;
    return last > before && isSame(sent.descriptions[at], known.descriptions[last]);
  });
}

function isSame(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}
