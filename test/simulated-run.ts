import { type BenchOptions, bench, defineEngine, type Engine } from "../src/index.js";
import { seededRandom } from "../src/stats/random.js";

export interface Simulated {
  /** From 0 up. At 1 it is right on 70% of cases, and at 5 on 90%. */
  readonly skill: number;
  readonly latencyMs?: number;
  readonly usdPer1k?: number;
  readonly model?: string | null;
  readonly seed?: number;
}

/** A well calibrated engine for the cases of `simulatedRun`. */
export function simulatedEngine(name: string, traits: Simulated): Engine {
  const { skill, latencyMs, usdPer1k, model = `${name}-1`, seed = skill * 1000 } = traits;
  return defineEngine({
    name,
    answer({ state, questions }) {
      const { n } = state as { n: number };
      const random = seededRandom(seed * 1_000_003 + n);
      const answers = questions.map(({ id, outcomes }) => {
        const probability = 1 - 0.6 * random() ** skill;
        const slip = random() < probability ? 0 : 1 + Math.floor(random() * Math.min(3, outcomes.length - 1));
        return [id, { value: outcomes[(n + slip) % outcomes.length], probability }];
      });
      return {
        model,
        answers: Object.fromEntries(answers),
        latencyMs: latencyMs === undefined ? null : latencyMs * Math.exp(random() * random()),
        costUsd: usdPer1k === undefined ? null : usdPer1k / 1000,
      };
    },
  });
}

interface Shape extends Omit<BenchOptions, "cases" | "questions"> {
  readonly cases?: number;
  readonly questions?: readonly string[];
  readonly options?: readonly string[];
  readonly instructions?: string;
  readonly labelled?: boolean;
}

/** Benchmarks engines on cases whose labels go round the options. */
export function simulatedRun(shape: Shape) {
  const {
    cases = 400,
    questions = ["team"],
    options = ["a", "b", "c", "d"],
    labelled = true,
    instructions,
    ...rest
  } = shape;
  const each = <T>(value: T) => Object.fromEntries(questions.map((id) => [id, value]));
  return bench({
    name: "simulated",
    questions: each({ type: "choice", instructions, criteria: options } as const),
    cases: Array.from({ length: cases }, (_, n) => ({
      state: { n },
      kind: n % 3 === 0 ? "short" : "long",
      ...(labelled && { expected: each(options[n % options.length]!) }),
    })),
    ...rest,
  });
}
