import type { IncomingMessage, ServerResponse } from "node:http";
import { readJson } from "../body.js";
import { listen, sendJson } from "../listen.js";
import { Refusal } from "../refusal.js";
import { giveLabel, keepDecision } from "./actions.js";
import { DEFAULT_PORT, type ViewOptions } from "./options.js";
import { decisionPage } from "./pages/decision.js";
import { missingPage } from "./pages/layout.js";
import { listPage } from "./pages/list.js";
import { overviewPage } from "./pages/overview.js";
import { queuePage } from "./pages/queue.js";
import { openSession, type Session } from "./session.js";

const BODY_BYTES = 64 * 1024;
const PAGE_HEADERS = {
  "content-type": "text/html; charset=utf-8",
  // The rest of the policy is in the page. This part works only as a header.
  "content-security-policy": "frame-ancestors 'none'",
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
  "cache-control": "no-store",
};

type Page = (session: Session, query: URLSearchParams) => Promise<string | undefined>;
type Action = (session: Session, body: Readonly<Record<string, unknown>>) => Promise<string>;

const PAGES = new Map<string, Page>([
  ["/", overviewPage],
  ["/decisions", listPage],
  ["/decision", decisionPage],
  ["/label", queuePage],
]);

export interface Viewer {
  readonly url: string;
  readonly session: Session;
  close(): Promise<void>;
}

/** Loads a run or journals, and serves the pages. */
export async function startViewer(options: ViewOptions): Promise<Viewer> {
  let session = await openSession(options);
  let turn: Promise<unknown> = Promise.resolve();
  /** One request at a time, so that no two writes interleave and none sees a reload half done. */
  function inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = turn.then(work);
    turn = result.catch(() => {});
    return result;
  }

  async function reload(stale: Session): Promise<string> {
    session = await openSession(options);
    await stale.close();
    return "Reloaded.";
  }
  const actions = new Map<string, Action>([
    ["/label", giveLabel],
    ["/keep", keepDecision],
    ["/reload", reload],
  ]);

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [path = "", ...query] = request.url!.split("?");
    if (request.method === "GET") {
      const page = await inTurn(async () => PAGES.get(path)?.(session, new URLSearchParams(query.join("?"))));
      response.writeHead(page ? 200 : 404, PAGE_HEADERS).end(page ?? missingPage(session));
      return;
    }
    const action = request.method === "POST" && actions.get(path);
    if (!action) throw new Refusal(404, "not_found", "There is no such action.");
    // No form on another site can send this type.
    if (request.headers["content-type"] !== "application/json") throw new Refusal(415, "not_json", "Send JSON.");
    const body = await readJson(request, BODY_BYTES);
    sendJson(response, 200, { message: await inTurn(() => action(session, body)) });
  }

  const { host, port = DEFAULT_PORT, onFault } = options;
  const server = await listen({ host, port, pages: true, handle, onFault }).catch(async (error) => {
    await session.close();
    throw error;
  });
  return { url: server.url, session, close: () => server.close(1000).then(() => inTurn(() => session.close())) };
}
