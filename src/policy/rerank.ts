import type { NoulAnswer } from "../core/answer.js";
import { candidateState } from "../core/candidate.js";
import { type Call, decisionOf, type Engine } from "../core/engine.js";
import { usageError } from "../core/errors.js";
import { orderedObject } from "../core/json.js";
import { LIMITS } from "../core/limits.js";
import { quoted, suggest } from "../core/nearest.js";
import {
  type PreparedQuestion,
  plainQuestion,
  prepareQuestions,
  questionSetHash,
  sealQuestions,
} from "../core/prepare.js";
import type { Content, NoulQuestion } from "../core/question.js";
import { rankOrder } from "../stats/ranking.js";
import { policyFor } from "./apply.js";
import { checkLock, type Lock, type Policy } from "./lock.js";
import { type Asked, type Judged, objectionTo, type Reason } from "./verdict.js";

export interface RerankRequest<Candidate> {
  /** The ranking's id in the suite. */
  readonly question: string;
  /** The question as your code words it. By default, as the lock does. */
  readonly wording?: Omit<NoulQuestion, "type">;
  readonly query: Content;
  /** In their original order. */
  readonly candidates: readonly Candidate[];
  /** What the model reads of a candidate, as in the suite's cases. By default, the candidate itself. */
  readonly text?: (candidate: Candidate) => Content;
  readonly signal?: AbortSignal;
}

export interface Reranked<Candidate> {
  /** All of them: best first when `reranked`, and otherwise as they came. */
  readonly candidates: Candidate[];
  readonly reranked: boolean;
  /** The policy's status when it held, and otherwise why the order was kept. */
  readonly reason: Reason;
  /** The probability that each of `candidates` is relevant. Null when the order was kept. */
  readonly scores: number[] | null;
  readonly policy: string | null;
  readonly calls: readonly Call[];
  readonly costUsd: number | null;
}

/**
 * Puts candidates in order of relevance, if the lock's policy holds for this question and for the model that answers.
 * Otherwise, or if any answer fails, it keeps the original order. Without such a policy it asks nothing.
 */
export async function rerank<Candidate>(
  engine: Engine,
  lock: Lock,
  request: RerankRequest<Candidate>,
): Promise<Reranked<Candidate>> {
  const { question: id, query, candidates, text = (candidate) => candidate as Content, signal } = request;
  checkLock(lock, "rerank");
  if (!Array.isArray(candidates) || candidates.length > LIMITS.questions) {
    throw usageError(
      "rerank",
      `\`candidates\` is not a list of at most ${LIMITS.questions}.`,
      "Pass the best of them.",
    );
  }
  const questions = sealQuestions(orderedObject([[id, wordingOf(lock, request)]]));
  const prepared = prepareQuestions(questions);
  const asked = { questionHash: prepared[0]!.hash, setHash: questionSetHash(prepared) };
  const policy = policyFor(lock, id, { name: engine.name, details: engine.info?.details });
  // A copy, since the caller may edit its list while it waits.
  const original: Candidate[] = [...candidates];
  const kept = (reason: Reason, calls: readonly Call[] = []): Reranked<Candidate> => {
    const { costUsd } = decisionOf({}, calls);
    return { candidates: original, reranked: false, reason, scores: null, policy: policy?.id ?? null, calls, costUsd };
  };
  if (!policy?.ranking) return kept(rankingReason(policy, {}, asked)!);
  if (policy.question_hash !== asked.questionHash) return kept("question_changed");
  if (original.length < 2) return kept("forced");

  const states = original.map((candidate) => candidateState(query, text(candidate)));
  if (!query || states.some(({ candidate }) => candidate === undefined || candidate === null)) {
    throw usageError("rerank", "the query or a candidate has no text.", "Check `query`, and what `text` returns.");
  }
  const decisions = await Promise.all(states.map((state) => engine.decide({ state, questions }, { signal })));
  const calls = decisions.flatMap((decision) => decision.calls);
  const answers = decisions.map((decision) => decision.answers[id]!);
  const objection = answers.map((answer) => rankingReason(policy, answer, asked)).find(Boolean);
  if (objection) return kept(objection, calls);
  const scores = (answers as NoulAnswer[]).map(({ probabilities, value, probability }) =>
    probabilities
      ? probabilities.true / (probabilities.false + probabilities.true)
      : value
        ? probability!
        : 1 - probability!,
  );
  const order = rankOrder(scores);
  return {
    ...kept(policy.status, calls),
    candidates: order.map((at) => original[at]!),
    reranked: true,
    scores: order.map((at) => scores[at]!),
  };
}

/** Why a candidate's answer cannot be used to rerank; undefined when it can. */
export function rankingReason(policy: Policy | undefined, answer: Judged, asked: Asked): Reason | undefined {
  if (policy?.ranking) return objectionTo(policy, answer, asked);
  return policy?.status === "advisory" ? "advisory" : "no_policy";
}

function wordingOf(
  { questions }: Lock,
  { question: id, wording }: Pick<RerankRequest<unknown>, "question" | "wording">,
): NoulQuestion {
  if (wording) return { instructions: wording.instructions, criteria: wording.criteria, type: "noul" };
  const locked = questions.find((one) => one.id === id);
  if (locked?.type === "noul" && locked.wording) {
    return plainQuestion({ ...locked, ...locked.wording } as unknown as PreparedQuestion) as NoulQuestion;
  }
  const ids = questions.filter(({ type }) => type === "noul").map((one) => one.id);
  const remedy = ids.length > 0 ? suggest(String(id), ids) : "Calibrate a run of it.";
  throw usageError("rerank", `the lock has no ranking ${quoted(String(id))}.`, remedy);
}
