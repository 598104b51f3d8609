import type { IncomingMessage, ServerResponse } from "node:http";
import { SurelineError } from "../../core/errors.js";
import { type JsonObject, orderedObject } from "../../core/json.js";
import { plainQuestion, prepareIfAny } from "../../core/prepare.js";
import type { Questions } from "../../core/question.js";
import { endOfTurn } from "../../core/turn.js";
import { servedOpenAi } from "../../engines/dialects/openai-served.js";
import type { ServedDialect } from "../../engines/dialects/served.js";
import { servedSystemOne } from "../../engines/dialects/system-one-served.js";
import type { Recorder } from "../../tracing/recorder.js";
import { parseBody, readBody, readJson } from "../body.js";
import { sendJson } from "../listen.js";
import { Refusal } from "../refusal.js";
import type { Admission } from "./admission.js";
import { Feedback } from "./feedback.js";
import { QuestionReader } from "./questions.js";
import { type Reply, replyTo } from "./reply.js";
import { isMultipart, type Parts, parseMultipart, traceOptions } from "./request.js";

export const HEALTH_PATH = "/health";
const FEEDBACK_BYTES = 64 * 1024;

interface Route {
  readonly method: "GET" | "POST";
  /** Whose shape its errors take. OpenAI's by default. */
  readonly served?: ServedDialect;
  answer(request: IncomingMessage): Reply | Promise<Reply>;
}

export class Routes {
  private readonly routes: ReadonlyMap<string, Route>;
  private readonly feedback: Feedback;

  constructor(
    private readonly engine: Recorder,
    known: Questions,
    private readonly admission: Admission,
    private readonly warn: (topic: string, warning: string) => void,
  ) {
    const feedback = new Feedback(engine);
    const deciding = (served: ServedDialect): Route => {
      const reader = new QuestionReader(served, known);
      return { method: "POST", served, answer: (request) => this.decide(request, served, reader) };
    };
    const get = (body: () => object): Route => ({ method: "GET", answer: () => ({ status: 200, body: body() }) });
    const post = (take: (body: JsonObject) => object): Route => ({
      method: "POST",
      answer: async (request) => ({ status: 200, body: take(await readJson(request, FEEDBACK_BYTES)) }),
    });
    this.feedback = feedback;
    this.routes = new Map([
      ["/v1/systemone", deciding(servedSystemOne)],
      ["/v1/decisions", deciding(servedOpenAi)],
      ["/v1/models", { ...get(() => modelList(engine)), served: servedSystemOne }],
      ["/v1/questions", get(() => questionList(known))],
      ["/v1/actions", post((body) => feedback.action(body))],
      ["/v1/labels", post((body) => feedback.label(body))],
      [
        HEALTH_PATH,
        get(() => ({ status: "ok", in_flight: admission.inFlight, journal_failures: engine.failures.journal })),
      ],
    ]);
  }

  async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const route = this.routeOf(request);
    if (!route) {
      const remedy = "TypeSafe's base URL ends at the port, and OpenAI's in /v1.";
      throw new Refusal(404, "not_found", `The paths are ${[...this.routes.keys()].join(", ")}. ${remedy}`);
    }
    if ((request.method === "HEAD" ? "GET" : request.method) !== route.method) {
      throw new Refusal(405, "method_not_allowed", `This path takes ${route.method}.`, { allow: route.method });
    }
    const { status, body, headers } = await route.answer(request);
    await endOfTurn();
    sendJson(response, status, body, headers);
  }

  errorBody(refusal: Refusal, request: IncomingMessage): object {
    return (this.routeOf(request)?.served ?? servedOpenAi).writeError(refusal);
  }

  private routeOf({ url = "" }: IncomingMessage): Route | undefined {
    return this.routes.get(url) ?? this.routes.get(url.split("?", 1)[0]!);
  }

  private async decide(request: IncomingMessage, served: ServedDialect, reader: QuestionReader): Promise<Reply> {
    const { engine, admission } = this;
    let held = 0;
    admission.enter();
    try {
      const bytes = await readBody(request, admission.maxBodyBytes);
      held = admission.hold(bytes.length);
      await endOfTurn();
      const { body, files }: Parts = isMultipart(request)
        ? await parseMultipart(bytes, request)
        : { body: parseBody(bytes) };
      const asking = reader.read(body);
      const { state, images } = served.readContent(body, files);
      const { questions, eligible } = asking;
      const decision = await engine.decide({ state, images, questions, eligible }, traceOptions(request));
      this.feedback.remember(decision.id, asking);
      const reply = replyTo({ served, body, asking, decision, local: engine.info?.remote === false });
      if (reply.problem === undefined) return reply;
      if (reply.status >= 500) this.warn(String(reply.status), reply.problem);
      // The journal holds answers that the caller never saw, and must not suggest that they were acted on.
      if (Object.values(decision.answers).some(({ ok }) => ok))
        engine.action(decision, "skipped", { reason: "undelivered" });
      return reply;
    } catch (error) {
      const malformed = error instanceof SurelineError && error.code !== "service";
      throw malformed ? new Refusal(served.invalidStatus, "invalid_request", error.message) : error;
    } finally {
      admission.leave(held);
    }
  }
}

/** In both vendors' shapes at once, since they share the path. */
function modelList({ name: engine, info }: Recorder): object {
  const name = info?.model ?? engine;
  const description = `The engine ${engine}, behind Sureline. It answers whichever model is asked for.`;
  return {
    models: [{ name, description, release_date: "" }],
    object: "list",
    data: [{ id: name, object: "model", owned_by: info?.provider ?? engine }],
  };
}

function questionList(known: Questions): object {
  const prepared = prepareIfAny(known);
  return { questions: orderedObject(prepared.map((question) => [question.id, plainQuestion(question)])) };
}
