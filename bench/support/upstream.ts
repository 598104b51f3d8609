import { fork } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

export const OPTIONS = ["billing", "shipping", "returns", "account", "technical", "sales", "legal", "other"];
export const QUESTIONS = {
  desk: {
    type: "choice",
    instructions: "Which desk should take this message?",
    criteria: Object.fromEntries(OPTIONS.map((name) => [name, `Messages about ${name}`])),
  },
} as const;

export function stateOf(n: number): string {
  return `Order ${n} arrived late and I was charged twice, could someone look into it today?`;
}

/** A System One server on loopback, in a process of its own, that always gives one answer. */
export async function startUpstream(
  delayMs = 0,
  wantedPort = 0,
): Promise<{ origin: string; endpoint: string; stop(): void }> {
  const child = fork(import.meta.filename, [String(delayMs), String(wantedPort)]);
  const [port] = await once(child, "message");
  const origin = `http://127.0.0.1:${port}`;
  return { origin, endpoint: `${origin}/v1/systemone`, stop: () => child.kill() };
}

if (process.argv[1] === import.meta.filename) {
  const delayMs = Number(process.argv[2]);
  const probabilities = Object.fromEntries(OPTIONS.map((name, at) => [name, at === 0 ? 0.86 : 0.02]));
  const reply = JSON.stringify({
    model: "jev-1.14.0",
    usage: { input_tokens: 412, output_tokens: 60 },
    answers: { desk: { type: "choice", choice: OPTIONS[0], confidence: 0.84, probabilities } },
  });
  const headers = { "content-type": "application/json", "content-length": reply.length };
  const server = createServer((request, response) => {
    const answer = () => response.writeHead(200, headers).end(reply);
    request.resume().on("end", delayMs > 0 ? () => setTimeout(answer, delayMs) : answer);
  });
  server.listen(Number(process.argv[3]), "127.0.0.1", () => process.send?.((server.address() as AddressInfo).port));
  process.on("disconnect", () => process.exit());
}
