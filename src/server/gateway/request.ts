import { setMaxListeners } from "node:events";
import type { IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import type { JsonObject } from "../../core/json.js";
import type { Image } from "../../core/question.js";
import type { TraceOptions } from "../../tracing/trace.js";
import { parseBody } from "../body.js";
import { Refusal } from "../refusal.js";

export interface Parts {
  readonly body: JsonObject;
  readonly files?: ReadonlyMap<string, Image>;
}

export function isMultipart({ headers }: IncomingMessage): boolean {
  return headers["content-type"]?.startsWith("multipart/form-data") ?? false;
}

/** The form in which TypeSafe's SDKs send images: the JSON in a part named `request`, and a part for each image. */
export async function parseMultipart(bytes: Buffer, { headers }: IncomingMessage): Promise<Parts> {
  const message = new Response(bytes as Uint8Array<ArrayBuffer>, {
    headers: { "content-type": headers["content-type"]! },
  });
  const form = await message.formData().catch(() => undefined);
  const json = form?.get("request");
  if (!form || !json) throw new Refusal(400, "invalid_multipart", "The body is not a form with a `request` part.");
  const files = new Map<string, Image>();
  for (const [name, part] of form) {
    if (typeof part === "string") continue;
    files.set(name, { mediaType: part.type, base64: Buffer.from(await part.arrayBuffer()).toString("base64") });
  }
  return { body: parseBody(new Uint8Array(await new Blob([json]).arrayBuffer())), files };
}

export function traceOptions({ headers, socket }: IncomingMessage): TraceOptions {
  const deadline = headers["x-sureline-deadline-ms"];
  return {
    signal: hangUpSignal(socket),
    phase: headers["x-sureline-phase"] as string | undefined,
    observationId: headers["x-sureline-observation-id"] as string | undefined,
    deadlineMs: deadline === undefined ? undefined : Number(deadline),
  };
}

const signals = new WeakMap<Socket, AbortSignal>();

/** One for each connection, since making a signal costs more than reading a request. */
function hangUpSignal(socket: Socket): AbortSignal {
  if (socket.destroyed) return AbortSignal.abort();
  let signal = signals.get(socket);
  if (!signal) {
    const controller = new AbortController();
    signal = controller.signal;
    // Requests may be pipelined, and each one listens.
    setMaxListeners(0, signal);
    signals.set(socket, signal);
    socket.once("close", () => controller.abort());
  }
  return signal;
}
