import { candidateState } from "../core/candidate.js";
import { hashOf } from "../core/identity.js";
import { isRecord, jsonProblem } from "../core/json.js";
import { LIMITS } from "../core/limits.js";
import { quoted } from "../core/nearest.js";
import type { Content, Questions } from "../core/question.js";
import type { Column, Records, Row } from "../formats/records/records.js";
import { embeddedJson, isBlank, isScalar, numberOf, yesOrNo } from "../formats/records/values.js";
import type { Case, Label } from "./case.js";
import type { CaseColumns } from "./case-columns.js";

/** A question that puts candidates in order. */
export interface Ranking {
  readonly id: string;
  /** How many of the first candidates the application uses. */
  readonly k: number;
  /** Sealed: the one noul that each candidate is asked. */
  readonly questions: Questions;
}

export const DEFAULT_K = 3;

const MOST_CANDIDATES = LIMITS.questions;
const CANDIDATE_KEYS = ["id", "text", "relevance"];
const RELEVANT: Label = { expected: "true", acceptable: ["true"] };
const IRRELEVANT: Label = { expected: "false", acceptable: ["false"] };

/** What a row says of its query. */
type Query = Pick<Case, "id" | "kind" | "group" | "images"> & { readonly state: Content };

interface WrittenCandidate {
  readonly name?: string;
  readonly text: unknown;
  readonly relevance: unknown;
}

/** Turns each candidate in a file into a case. A row holds a list of them, or is one of those that share its query. */
export class CandidateReader {
  private readonly queries = new Map<string, { count: number; readonly labelled: boolean }>();

  constructor(
    private readonly records: Records,
    private readonly columns: CaseColumns,
  ) {}

  has(row: Row): boolean {
    return !isBlank(this.columns.candidates?.read(row)) || !isBlank(this.columns.candidate?.read(row));
  }

  read(row: Row, { id, state, group, ...rest }: Query, ranking: Ranking): Case[] {
    const { candidates, candidate, relevance } = this.columns;
    const listed = !isBlank(candidates?.read(row));
    const column = listed ? candidates : candidate;
    const written = listed ? this.list(row) : [{ text: candidate!.read(row), relevance: relevance?.read(row) }];
    const query = listed ? id : hashOf([ranking.id, state, group]);
    const fail = (problem: string, remedy: string): Error => this.records.error(row, column, problem, remedy);
    // Candidates of one query, and queries with one text, are one unit of evidence.
    const unit = group ?? hashOf(state);
    return written.map(({ name, text, relevance: grade }, at): Case => {
      const gain = this.gainOf(row, listed ? column : relevance, grade);
      const seen = this.queries.get(query) ?? { count: 0, labelled: gain !== undefined };
      this.queries.set(query, seen);
      if (seen.labelled !== (gain !== undefined)) {
        throw fail(
          "only some of this query's candidates have a relevance.",
          "Give one to all, with 0 for no, or to none.",
        );
      }
      if (seen.count === MOST_CANDIDATES)
        throw fail(`this query has over ${MOST_CANDIDATES} candidates.`, "Keep fewer.");
      const problem = isBlank(text) ? "has no text" : jsonProblem(text);
      if (problem) throw fail(`candidate ${at + 1} ${problem}.`, 'Write it as {"text": "…", "relevance": 1}.');
      return {
        ...rest,
        id: listed ? `${id}/${name ?? at + 1}` : id,
        state: candidateState(state, isScalar(text) ? String(text) : (text as Content)),
        questions: ranking.questions,
        labels: gain === undefined ? {} : { [ranking.id]: gain > 0 ? RELEVANT : IRRELEVANT },
        group: unit,
        candidate: { query, position: seen.count++, gain },
      };
    });
  }

  private list(row: Row): WrittenCandidate[] {
    const column = this.columns.candidates;
    const list = embeddedJson(column!.read(row));
    if (!Array.isArray(list) || list.length === 0) {
      const remedy = 'Write them as [{"text": "…", "relevance": 1}, …], in their original order.';
      throw this.records.error(row, column, "this is not a list of candidates.", remedy);
    }
    const written = list.map((item): WrittenCandidate => {
      if (!isRecord(item)) return { text: item, relevance: undefined };
      // A misspelt relevance would otherwise pass for a query without labels.
      const stray = Object.keys(item).find((key) => !CANDIDATE_KEYS.includes(key));
      if (stray !== undefined) {
        const remedy = "Use `id`, `text` and `relevance`. `text` may be an object.";
        throw this.records.error(row, column, `a candidate has the unknown key ${quoted(stray)}.`, remedy);
      }
      return { name: isScalar(item.id) ? String(item.id) : undefined, text: item.text, relevance: item.relevance };
    });
    if (new Set(written.map(({ name }, at) => name ?? `${at + 1}`)).size === written.length) return written;
    throw this.records.error(row, column, "two candidates have the same id.", "Give each its own.");
  }

  private gainOf(row: Row, column: Column | undefined, grade: unknown): number | undefined {
    if (isBlank(grade)) return undefined;
    const gain = numberOf(grade) ?? (isScalar(grade) ? Number(yesOrNo(String(grade))) : Number.NaN);
    if (gain >= 0 && Number.isFinite(gain)) return gain;
    throw this.records.error(row, column, "a relevance is not a grade.", "Give a number from 0, or yes or no.");
  }
}
