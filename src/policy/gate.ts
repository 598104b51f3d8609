import type { AnswerOf, Failure, Result } from "../core/answer.js";
import type { Band } from "../core/band.js";
import { type DecideOptions, type Decision, type Engine, type GivenRequest, wrapEngine } from "../core/engine.js";
import { put } from "../core/json.js";
import { type PreparedQuestion, prepareQuestions, questionSetHash, withEligible } from "../core/prepare.js";
import type { Question, Questions } from "../core/question.js";
import { judgeWith } from "./apply.js";
import { checkLock, type Lock } from "./lock.js";
import { temperedProbability } from "./tempered.js";
import type { Verdict } from "./verdict.js";

type InBand<B extends Band> = B extends Band
  ? {
      readonly band: B;
      readonly verdict: Verdict<B>;
      /** The probability of the value after the policy's temperature, when it kept one. */
      readonly calibratedProbability?: number;
    }
  : never;

/** What a gate adds to each result. A failure is only ever handed over or warned of. */
export type Gated = ({ readonly ok: true } & InBand<Band>) | ({ readonly ok: false } & InBand<"hand_over" | "warn">);

type WithoutValue<A> = A extends unknown ? Omit<A, "value"> : never;

/** A result whose `value` can be read only once its `band` is known to be "act" or "confirm". */
export type GatedResult<Q extends Question = Question> =
  | (AnswerOf<Q> & InBand<"act" | "confirm">)
  | (WithoutValue<AnswerOf<Q>> & InBand<"hand_over" | "allow" | "warn" | "quarantine">)
  | (Failure & InBand<"hand_over" | "warn">);

export interface GatedDecision<Q extends Questions = Questions, Extra = unknown> extends Omit<Decision, "answers"> {
  readonly answers: { readonly [Id in keyof Q]: GatedResult<Q[Id]> & Extra };
}

/** An engine like any other, whose own `decide` makes the caller check each band. */
export type Gate<Extra = unknown, Added = unknown, Options = DecideOptions> = {
  decide<const Q extends Questions>(
    request: GivenRequest<Q>,
    options?: Options,
  ): Promise<GatedDecision<Q, Extra> & Added>;
} & Engine<Extra & Gated, Added>;

// Read off `decide`, since inference from a recorder or a gate takes a whole answer, `value` and all, for the extra.
type DecisionOf<Inner extends Engine> = Awaited<ReturnType<Inner["decide"]>>;
type ExtraOf<Inner extends Engine> = Omit<DecisionOf<Inner>["answers"][string], "ok" | "band" | "verdict">;
type AddedBy<Inner extends Engine> = Omit<DecisionOf<Inner>, keyof Decision>;

/** A gate that keeps what `Inner` adds to results and decisions. */
export type GateOf<Inner extends Engine, Added = unknown, Options = DecideOptions> = Gate<
  ExtraOf<Inner>,
  AddedBy<Inner> & Added,
  Options
>;

const setHashes = new WeakMap<readonly PreparedQuestion[], string>();

/** Gives each of an engine's results its band under a lock's policies. What no policy vouches for is handed over. */
export function gate<Inner extends Engine>(engine: Inner, lock: Lock): GateOf<Inner> {
  checkLock(lock, "gate");
  const judge = judgeWith(lock, { name: engine.name, details: engine.info?.details });
  const temperatures = new Map(lock.policies.map(({ id, temperature }) => [id as string | null, temperature]));

  return wrapEngine(engine, async (request, options) => {
    // Read before the call, since the caller may edit its questions while it waits.
    const questions = prepareQuestions(request?.questions);
    if (!setHashes.has(questions)) setHashes.set(questions, questionSetHash(questions));
    const setHash = setHashes.get(questions)!;
    const offered = request.eligible && withEligible(questions, request.eligible);
    const decision = await engine.decide(request, options);
    const answers: Record<string, Result> = {};
    for (const { id, hash, outcomes } of offered ?? questions) {
      const result: Result = decision.answers[id]!;
      const verdict = judge(id, offered ? { ...result, eligible: outcomes } : result, { questionHash: hash, setHash });
      const gated: Result & { calibratedProbability?: number } = Object.assign({}, result, {
        band: verdict.band,
        verdict,
      });
      // A verdict has a threshold only when the question and the model are the policy's own.
      const temperature = verdict.threshold === null ? null : temperatures.get(verdict.policy);
      if (temperature?.kept && result.ok && result.probabilities) {
        gated.calibratedProbability = temperedProbability(result.probabilities, String(result.value), temperature);
      }
      put(answers, id, gated);
    }
    return { ...decision, answers };
  }) as GateOf<Inner>;
}
