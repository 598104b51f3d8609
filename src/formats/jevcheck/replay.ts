import { inputError } from "../../core/errors.js";
import { writeAtomically } from "../../core/files.js";
import { unicodeEscape } from "../../core/format.js";
import { orderedObject, put } from "../../core/json.js";
import { quoted } from "../../core/nearest.js";
import type { PreparedQuestion } from "../../core/prepare.js";
import { sumIsHonest } from "../../core/rounding.js";
import { type ContractCase, caseHash } from "./contract.js";
import {
  booleanAt,
  DISTANCE,
  FINITE,
  type Fields,
  numberAt,
  objectAt,
  type Place,
  readDocument,
  required,
  SHARE,
  textAt,
} from "./fields.js";

export const REPLAY_START = /^\s*\{\s*"(?:[^"\\]|\\.)*"\s*:\s*\{\s*"(?:model|usage|answers)"/;
const RECORDING_VERSION = 1;
/** jevcheck refuses a distribution whose sum is further from 1 than this. */
const EXACT_SUM = 1e-6;

interface Rated {
  readonly confidence: number | null;
  /** The confidence is Jev's statistic, worked out from another engine's probabilities. */
  readonly confidence_derived?: true;
  /** The engine's own statistic, when it gave one and that was replaced. */
  readonly vendor_confidence?: number;
  readonly probabilities: Readonly<Record<string, number>> | null;
}

/** Null stands for what an engine did not give. Only Sureline's own recordings may hold it. */
export type ReplayAnswer =
  | { readonly type: "noul"; readonly noul: number; readonly value?: undefined }
  | { readonly type: "noul"; readonly noul: null; readonly value: boolean }
  | ({ readonly type: "choice"; readonly choice: string } & Rated)
  | ({ readonly type: "score"; readonly score: number } & Rated);

/** One reply to one case. */
export interface Sample {
  readonly model: string;
  readonly usage: { readonly input_tokens: number | null; readonly output_tokens: number | null };
  readonly answers: Readonly<Record<string, ReplayAnswer>>;
}

/** What tells how far the model's name in a reply can be trusted. */
export interface Naming {
  readonly provider?: string;
  readonly echoesAlias?: boolean;
}

/** Every reply to one case. */
export interface Recorded extends Naming {
  readonly samples: readonly Sample[];
  /** Of the case that was asked. jevcheck's files have none. */
  readonly caseHash?: string;
}

/** By case id. It is held to jevcheck's checks, which are looser than those on a live reply. */
export async function readReplay(path: string): Promise<Map<string, Recorded>> {
  const entries = objectAt(await readDocument(path, JSON.parse), () => path);
  const replay = new Map<string, Recorded>();
  for (const id of Object.keys(entries)) {
    const place = (): string => `${path}, case ${quoted(id)}`;
    replay.set(id, readEntry(objectAt(entries[id], place), place));
  }
  return replay;
}

function readEntry(entry: Fields, place: Place): Recorded {
  if (entry.sureline === undefined) return { samples: [readSample(entry, false, place)] };
  const ours = objectAt(entry.sureline, place);
  const repeats = ours.repeats ?? [];
  if (ours.v !== RECORDING_VERSION || !Array.isArray(repeats)) {
    throw inputError(place(), "this recording's format is unknown.", "Upgrade Sureline, or record it again.");
  }
  return {
    samples: [entry, ...repeats].map((sample) => readSample(objectAt(sample, place), true, place)),
    caseHash: required(textAt(ours, "case_hash", place), "case_hash", place),
    provider: textAt(ours, "provider", place) ?? undefined,
    echoesAlias: booleanAt(ours, "echoes_alias", place) ?? undefined,
  };
}

function readSample(fields: Fields, ours: boolean, place: Place): Sample {
  const model = required(textAt(fields, "model", place)?.trim() || null, "model", place);
  const usage = objectAt(fields.usage ?? {}, () => `${place()}, usage`);
  const tokens = (key: string): number | null => {
    const given = usage[key] ?? null;
    if (given === null || Number.isInteger(given)) return given as number | null;
    throw inputError(`${place()}, usage`, `${quoted(key)} is not a whole number.`, "Correct it, or make it null.");
  };
  const given = objectAt(fields.answers ?? {}, () => `${place()}, answers`);
  const answers: Record<string, ReplayAnswer> = {};
  for (const name of Object.keys(given)) {
    const where = (): string => `${place()}, answer ${quoted(name)}`;
    put(answers, name, readAnswer(objectAt(given[name], where), ours, where));
  }
  return { model, usage: { input_tokens: tokens("input_tokens"), output_tokens: tokens("output_tokens") }, answers };
}

function readAnswer(fields: Fields, ours: boolean, place: Place): ReplayAnswer {
  if (fields.type === "noul" || ("noul" in fields && !("choice" in fields || "score" in fields))) {
    const noul = numberAt(fields, "noul", SHARE, place);
    if (ours && noul === null && typeof fields.value === "boolean") return { type: "noul", noul, value: fields.value };
    return { type: "noul", noul: required(noul, "noul", place) };
  }
  if (fields.type === "choice" || "choice" in fields) {
    const choice = required(textAt(fields, "choice", place), "choice", place);
    return { type: "choice", choice, ...readRating(fields, ours, place) };
  }
  const score = required(numberAt(fields, "score", FINITE, place), "score", place);
  if (Object.keys(objectAt(fields.legend, () => `${place()}, legend`)).length === 0) {
    throw inputError(place(), "its legend is empty.", "List the levels.");
  }
  return { type: "score", score, ...readRating(fields, ours, place) };
}

function readRating(fields: Fields, ours: boolean, place: Place): Rated {
  const confidence = numberAt(fields, "confidence", SHARE, place);
  const where = (): string => `${place()}, probabilities`;
  return {
    confidence: ours ? confidence : required(confidence, "confidence", place),
    confidence_derived: fields.confidence_derived === true || undefined,
    vendor_confidence: ours ? (numberAt(fields, "vendor_confidence", FINITE, place) ?? undefined) : undefined,
    probabilities: ours && fields.probabilities === null ? null : readDistribution(fields.probabilities, where),
  };
}

function readDistribution(value: unknown, place: Place): Readonly<Record<string, number>> {
  const fields = objectAt(value, place);
  const outcomes = Object.keys(fields);
  const shares = outcomes.map((key) => required(numberAt(fields, key, DISTANCE, place), key, place));
  const sum = shares.reduce((total, share) => total + share, 0);
  if (!sumIsHonest(shares, sum)) {
    throw inputError(
      place(),
      `they sum to ${sum.toFixed(4)}, which rounding cannot explain.`,
      "Record the case again.",
    );
  }
  const unquoted = outcomes.every((key) => typeof fields[key] === "number");
  return unquoted
    ? (fields as Record<string, number>)
    : Object.fromEntries(outcomes.map((key, at) => [key, shares[at]!]));
}

/** Writes jevcheck's layout. What Sureline adds stands under a key that jevcheck ignores. */
export function writeReplay(path: string, cases: readonly ContractCase[], recorded: readonly Recorded[]): void {
  function* pieces(): Generator<string> {
    for (const [at, one] of cases.entries()) {
      const { samples, provider, echoesAlias } = recorded[at]!;
      const [first, ...repeats] = samples.map((sample) => writtenSample(sample, one.prepared));
      const sureline = {
        v: RECORDING_VERSION,
        case_hash: caseHash(one),
        provider,
        echoes_alias: echoesAlias,
        repeats: repeats.length > 0 ? repeats : undefined,
      };
      const member = JSON.stringify({ [one.id]: { ...first, sureline } }, null, 2).slice(1, -2);
      yield `${at === 0 ? "{" : ","}${asciiOnly(member)}`;
    }
    yield "\n}\n";
  }
  writeAtomically(path, pieces());
}

function writtenSample({ model, usage, answers }: Sample, questions: readonly PreparedQuestion[]): object {
  const asked = questions.filter(({ id }) => Object.hasOwn(answers, id));
  const written = asked.map((question) => [question.id, writtenAnswer(answers[question.id]!, question)] as const);
  return { model, usage, answers: orderedObject(written) };
}

function writtenAnswer(answer: ReplayAnswer, { descriptions }: PreparedQuestion): object {
  if (answer.type === "noul") return answer;
  const { probabilities, ...rest } = answer;
  const legend = answer.type === "score" ? { ...descriptions } : undefined;
  return { ...rest, legend, probabilities: probabilities && summingToOne(probabilities) };
}

function summingToOne(probabilities: Readonly<Record<string, number>>): object {
  const entries = Object.entries(probabilities);
  const sum = entries.reduce((total, [, share]) => total + share, 0);
  const scale = Math.abs(sum - 1) < EXACT_SUM / 2 ? 1 : sum;
  return Object.fromEntries(entries.map(([outcome, share]) => [outcome, share / scale]));
}

function asciiOnly(json: string): string {
  return json.replace(/[\u007f-\uffff]/g, unicodeEscape);
}
