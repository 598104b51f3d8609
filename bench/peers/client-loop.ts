import { Agent, request } from "node:http";
import { Pool } from "undici";
import { median } from "../support/measure.js";
import { QUESTIONS, stateOf } from "../support/upstream.js";

// The least a client can do: send, parse, keep nothing. Only the loop is timed, which favours the peer.
const [client = "", origin = "", total, concurrency] = process.argv.slice(2);
const headers = { "content-type": "application/json" };
const bodyOf = (n: number) => JSON.stringify({ model: "jev-1.14.0", state: stateOf(n), questions: QUESTIONS });

const CLIENTS: Record<string, () => Promise<(n: number) => Promise<unknown>>> = {
  async http() {
    const port = Number(new URL(origin).port);
    const agent = new Agent({ keepAlive: true });
    return (n) =>
      new Promise((resolve, reject) => {
        const sent = request(
          { host: "127.0.0.1", port, method: "POST", path: "/v1/systemone", agent, headers },
          (response) => {
            const chunks: Buffer[] = [];
            response.on("data", (chunk) => chunks.push(chunk));
            response.on("end", () => resolve(JSON.parse(Buffer.concat(chunks).toString())));
          },
        );
        sent.on("error", reject).end(bodyOf(n));
      });
  },
  async undici() {
    const pool = new Pool(origin);
    return async (n) =>
      (await pool.request({ method: "POST", path: "/v1/systemone", headers, body: bodyOf(n) })).body.json();
  },
  async sdk() {
    const { TypeSafeClient } = await import("@typesafe-ai/sdk");
    const sdk = new TypeSafeClient({ apiKey: "unused", baseURL: origin });
    return (n) => sdk.systemOne({ model: "jev-1.14.0", state: stateOf(n), questions: QUESTIONS });
  },
};

const send = await CLIENTS[client]!();
const latencies: number[] = [];
let next = 0;
async function work(): Promise<void> {
  while (next < Number(total)) {
    const sent = performance.now();
    await send(next++);
    latencies.push(performance.now() - sent);
  }
}
const started = performance.now();
await Promise.all(Array.from({ length: Number(concurrency) }, work));
const perSecond = Number(total) / ((performance.now() - started) / 1000);
process.stdout.write(JSON.stringify({ perSecond, p50: median(latencies) }), () => process.exit());
