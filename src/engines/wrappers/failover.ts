import type { Failure, FailureKind, Result } from "../../core/answer.js";
import { type Decision, decisionOf, type Engine, wrapEngine } from "../../core/engine.js";
import { usageError } from "../../core/errors.js";
import { put } from "../../core/json.js";
import type { Questions } from "../../core/question.js";
import { askAbout } from "./cascade.js";
import { compositeOf } from "./composite.js";

export interface FailoverOptions {
  /** The sources' names joined by "|" by default. */
  readonly name?: string;
  /** The kinds of failure that move a question to the next source. Only `unavailable` by default. */
  readonly on?: readonly FailureKind[];
}

/** Asks the next source about the questions that the one before could not take. Each answer names its source. */
export function failover<Extra, Added>(
  sources: readonly Engine<Extra, Added>[],
  options: FailoverOptions = {},
): Engine<Extra, Added> {
  if (!Array.isArray(sources) || sources.length < 2 || sources.some((one) => typeof one?.decide !== "function")) {
    const place = options.name === undefined ? "failover" : `engine ${options.name}`;
    throw usageError(place, "a failover is a list of two or more engines.", "List them, the preferred one first.");
  }
  const names = sources.map(({ name }) => name);
  const { name = names.join("|"), on = ["unavailable"] } = options;
  const [first, ...others] = sources as readonly Engine<Extra, Added>[];
  const shell = compositeOf(name, sources, on, { provider: "failover", details: { failover: names } });

  return wrapEngine(shell, async (request, decideOptions) => {
    const decision = await first!.decide(request, decideOptions);
    const movesOn = (result: Result): boolean => !result.ok && on.includes(result.kind);
    if (!Object.values(decision.answers).some(movesOn)) return decision;

    const answers: Record<string, Result> = { ...decision.answers };
    let { calls } = decision;
    for (const source of others) {
      const open = Object.keys(answers).filter((id) => movesOn(answers[id]!));
      if (open.length === 0) break;
      const next = await askAbout(source, request, open, decideOptions);
      calls = calls.concat(next.calls);
      for (const id of open) put(answers, id, later(answers[id] as Failure, next.answers[id]!));
    }
    return { ...decision, ...decisionOf(answers, calls) } as Decision<Questions, Extra> & Added;
  });
}

/** When both fail, the question is worth asking again as long as either source might answer it. */
function later(earlier: Failure, result: Result): Result {
  if (result.ok || earlier.kind !== "unavailable" || earlier.fatal) return result;
  return result.fatal || result.kind === "unsupported" ? earlier : result;
}
