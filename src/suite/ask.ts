import { extname } from "node:path";
import { text as streamText } from "node:stream/consumers";
import type { Decision, DecisionRequest, RequestPreview } from "../core/engine.js";
import { inputError, usageError } from "../core/errors.js";
import { mebibytes } from "../core/format.js";
import { parseJson } from "../core/json.js";
import { LIMITS } from "../core/limits.js";
import { prepareRequest } from "../core/prepare.js";
import type { Question, Questions, State } from "../core/question.js";
import { PROVIDERS } from "../engines/providers.js";
import { fileSize } from "../formats/records/index.js";
import { readText } from "../formats/records/text.js";
import { imageReader } from "./images.js";
import { loadSuite } from "./load.js";
import { findEngine, openSelection, type Selection, type SelectOptions } from "./select-engine.js";

export interface AskOptions extends SelectOptions {
  /** Text, or "-" for standard input. */
  readonly state?: string;
  /** Holds the state. A .json file is read as JSON. */
  readonly file?: string;
  readonly image?: readonly string[];
  /** Asked in place of the suite's questions: yes or no, unless it has `options` or `levels`. */
  readonly question?: string;
  readonly options?: readonly string[];
  readonly levels?: readonly string[];
  readonly dryRun?: boolean;
}

export type Asked = { readonly engine: string; readonly request: DecisionRequest } & (
  | { readonly decision: Decision }
  | { readonly preview: RequestPreview | null }
);

/** Sends one state to one engine, or shows what would be sent. */
export async function ask(options: AskOptions): Promise<Asked> {
  const selection = await findEngine(options);
  const images = options.image && imageReader(".")(options.image, "--image");
  const request = { state: await stateOf(options), questions: await questionsOf(options, selection), images };
  prepareRequest(request);
  const engine = await openSelection(selection, options);
  try {
    const common = { engine: engine.name, request };
    const preview = engine.preview?.(request) ?? null;
    // A preset with nothing to preview sends nothing, and its decision says why.
    const isSettledHere = preview === null && Object.hasOwn(PROVIDERS, selection.settings.provider);
    if (options.dryRun && !isSettledHere) return { ...common, preview };
    if (!isSettledHere) await engine.ready?.();
    return { ...common, decision: await engine.decide(request) };
  } finally {
    await engine.close?.();
  }
}

async function stateOf({ state, file, image }: AskOptions): Promise<State> {
  if (state !== undefined && file !== undefined) throw usageError("ask", "it has two states.", "Give text or --file.");
  if (file === undefined) {
    if (state === undefined && !image)
      throw usageError("ask", "it has no state.", "Give text, --file, or - for standard input.");
    return state === "-" ? (await streamText(process.stdin)).trimEnd() : (state ?? "");
  }
  if ((await fileSize(file)) > LIMITS.lineBytes) {
    throw inputError(file, `it is over ${mebibytes(LIMITS.lineBytes)}.`, "Give a shorter state.");
  }
  const text = await readText(file);
  if (extname(file).toLowerCase() !== ".json") return text.trimEnd();
  try {
    return parseJson(text) as State;
  } catch {
    throw inputError(file, "it is not valid JSON.", "Correct it, or rename it to send it as text.");
  }
}

async function questionsOf(
  { question: instructions, options, levels }: AskOptions,
  { suite }: Selection,
): Promise<Questions> {
  if (options && levels) throw usageError("ask", "a question has options or levels.", "Give one of the two.");
  if (instructions !== undefined || options || levels) {
    const answer: Question = options
      ? { type: "choice", instructions, criteria: options }
      : levels
        ? { type: "score", instructions, criteria: levels }
        : { type: "noul", instructions };
    return { answer };
  }
  const { questions } = suite.cases.length === 0 && suite.path ? await loadSuite(suite.path, { cases: false }) : suite;
  if (Object.keys(questions).length > 0) return questions;
  throw usageError("ask", "it has no question.", "Give --question, or a suite file with --config.");
}
