import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export interface Received {
  method: string;
  path: string;
  headers: IncomingHttpHeaders;
  text: string;
  body: ReturnType<typeof JSON.parse>;
}

/** A loopback server for one test. What the handler returns is sent as JSON, unless it is undefined. */
export async function serve(handle: (request: Received, response: ServerResponse) => unknown) {
  const requests: Received[] = [];
  const server = createServer(async (request, response) => {
    const sent = await text(request).catch(() => undefined);
    if (sent === undefined) return;
    const { method = "", url: path = "", headers } = request;
    const received = { method, path, headers, text: sent, body: sent === "" ? undefined : JSON.parse(sent) };
    requests.push(received);
    const reply = await handle(received, response);
    if (reply !== undefined && reply !== response)
      response.setHeader("content-type", "application/json").end(JSON.stringify(reply));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => {
    server.close();
    server.closeAllConnections();
  };
  onTestFinished(stop);
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { origin, endpoint: `${origin}/v1/systemone`, requests, stop };
}

/** A System One reply that gives `probability` to the outcome that `pick` names, and shares out the rest. */
export function systemOneReply(request: Received, pick: (id: string) => unknown, probability = 0.9, model = "test-1") {
  if (request.method === "GET") return { models: [] };
  const questions: [string, { type: string; criteria: object }][] = Object.entries(request.body.questions);
  const answers = questions.map(([id, { type, criteria }]) => {
    const picked = String(pick(id));
    if (type === "noul") return [id, { type, noul: picked === "true" ? probability : 1 - probability }];
    const outcomes = Object.keys(criteria);
    const shares = outcomes.map((name) => (name === picked ? probability : (1 - probability) / (outcomes.length - 1)));
    const probabilities = Object.fromEntries(outcomes.map((name, at) => [name, shares[at]]));
    const score = shares.reduce((sum, share, level) => sum + share * level, 0);
    return [id, { type, probabilities, confidence: 0.5, ...(type === "choice" ? { choice: picked } : { score }) }];
  });
  return { model, usage: { input_tokens: 100, output_tokens: 0 }, answers: Object.fromEntries(answers) };
}
