import { inputError } from "../../core/errors.js";
import { isRecord, type Json, type JsonObject, orderedObject, parseJson } from "../../core/json.js";
import { quoted } from "../../core/nearest.js";
import type { Image, State } from "../../core/question.js";
import { fields } from "./dialect.js";
import { checkedImage, imageMark, imageOfDataUrl, listOf, MAX_IMAGES, type ServedDialect } from "./served.js";
import { systemOneDialect } from "./system-one.js";

export const servedSystemOne: ServedDialect = {
  dialect: systemOneDialect,
  requestIdHeader: "x-typesafe-request-id",
  invalidStatus: 422,

  readContent(body, files) {
    const state = body.state as State;
    const [assets, listed] = [body.assets, body.images].map((value) => (isEmpty(value) ? undefined : value));
    if (assets === undefined && listed === undefined) return { state };
    const content = assets === undefined ? { state, images: [] } : withoutAssets(body, files);
    const urls = listed === undefined ? [] : listOf(listed, "images", MAX_IMAGES);
    return { ...content, images: [...content.images, ...urls.map((url, at) => imageOfDataUrl(url, `images[${at}]`))] };
  },

  readQuestions: ({ questions }) => Object.entries(fields(questions)),

  writeAnswer({ question, answer, confidence }) {
    const { type } = answer;
    if (type === "noul") return { type, noul: answer.noul };
    if (type === "score") {
      const legend = { ...question.descriptions };
      return { type, score: answer.score, confidence, probabilities: answer.probabilities, legend };
    }
    const given = answer.probabilities!;
    const ordered = Object.keys(given).every((option, at) => option === question.outcomes[at]);
    const probabilities = ordered ? given : orderedObject(question.outcomes.map((option) => [option, given[option]]));
    return { type, choice: answer.value, confidence, probabilities };
  },

  writeReply: ({ model, answers, inputTokens, outputTokens }) => ({
    model,
    answers: answers.length === 1 ? Object.fromEntries(answers) : orderedObject(answers),
    usage: { input_tokens: inputTokens, output_tokens: outputTokens },
  }),

  writeError: ({ status, code, message }) => ({
    detail: { error_type: status === 401 ? "authentication_error" : code, message },
  }),
};

function isEmpty(value: Json | undefined): boolean {
  return value === undefined || value === null || (typeof value === "object" && Object.keys(value).length === 0);
}

const LONGEST_ASSET_NAME = 256;

/** Takes each asset's name out of the state, since the SDKs make those up anew for each request. */
function withoutAssets(body: JsonObject, files?: ReadonlyMap<string, Image>): { state: State; images: Image[] } {
  const assets = isRecord(body.assets) ? Object.entries(body.assets) : [];
  const names = assets.map(([name]) => name);
  if (
    names.length === 0 ||
    names.length > MAX_IMAGES ||
    names.some((name) => !name || name.length > LONGEST_ASSET_NAME)
  ) {
    const remedy = `Send up to ${MAX_IMAGES} images, under names of 1 to ${LONGEST_ASSET_NAME} characters.`;
    throw inputError("assets", "it is not an object of images by name.", remedy);
  }
  const longestFirst = names.toSorted((a, b) => b.length - a.length);
  const pattern = new RegExp(longestFirst.map((name) => name.replace(/[^\w]/g, "\\$&")).join("|"), "g");
  const unused = new Set(names);
  const marked = replacedIn(body.state, (text) =>
    text.replace(pattern, (name) => {
      unused.delete(name);
      return imageMark(names.indexOf(name));
    }),
  );
  replacedIn(body.questions, (text) => {
    if (text.search(pattern) < 0) return text;
    throw inputError("questions", "one refers to an image.", "Images can be passed on only as part of the state.");
  });
  for (const name of unused) throw inputError(`asset ${quoted(name)}`, "the state does not name it.", "Remove it.");

  const images = assets.map(([name, asset]) => {
    const { part, format, data_base64 } = fields(asset);
    const { mediaType = `image/${format}`, base64 = data_base64 } = files?.get(part as string) ?? {};
    return checkedImage(mediaType, base64, `asset ${quoted(name)}`);
  });
  return { state: withoutLastMarks(marked as State, names.length), images };
}

function replacedIn(value: Json | undefined, replace: (text: string) => string): Json {
  return parseJson(JSON.stringify(value ?? null, (_, item) => (typeof item === "string" ? replace(item) : item)));
}

/** Marks that end the state, in order, say only what the engine does anyway. */
function withoutLastMarks(state: State, images: number): State {
  const items: readonly Json[] = Array.isArray(state) ? state : [state];
  if (items.length < images || items.slice(-images).some((item, at) => item !== imageMark(at))) return state;
  const rest = items.slice(0, -images);
  return rest.length > 1 ? rest : ((rest[0] ?? "") as State);
}
