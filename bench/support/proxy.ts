import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { Pool } from "undici";

// The least that a gateway can do: pass bytes on and back, unread, through undici's fastest interface.
const pool = new Pool(process.argv[2]!);
const headers = { "content-type": "application/json" };
const server = createServer((request, response) => {
  const sent: Buffer[] = [];
  const received: Buffer[] = [];
  request.on("data", (chunk) => sent.push(chunk));
  request.on("end", () =>
    pool.dispatch(
      { method: "POST", path: request.url!, headers, body: Buffer.concat(sent) },
      {
        onRequestStart() {},
        onResponseStart(_, status) {
          response.statusCode = status;
        },
        onResponseData: (_, chunk) => void received.push(chunk),
        onResponseEnd: () => void response.setHeader("content-type", "application/json").end(Buffer.concat(received)),
        onResponseError: () => void response.writeHead(502).end(),
      },
    ),
  );
});
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}`));
process.on("SIGTERM", () => process.exit());
