import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { usageError } from "../core/errors.js";
import { isLoopback, variable } from "../engines/http/access.js";
import { Refusal } from "./refusal.js";

export const LOOPBACK = "127.0.0.1";

/** Other users of a machine can read a command line, so a token is never a flag. */
const TOKEN_VARIABLE = "SURELINE_TOKEN";
const TOKEN_FORM = /^[!-~]{16,}$/;

export interface GuardOptions {
  /** The address to listen on. Any but a loopback one needs a token. */
  readonly host?: string;
  /** What each request must carry, as a bearer key or a Basic password. SURELINE_TOKEN by default. */
  readonly token?: string;
  /** It serves pages: a link from another site may open one, and a browser is asked for the token. */
  readonly pages?: boolean;
  /** Paths that need no token. */
  readonly openPaths?: readonly string[];
}

/** Gives the reason to turn a request away, if there is one. */
export type Guard = (request: Pick<IncomingMessage, "method" | "url" | "headers">) => Refusal | undefined;

/** Keeps out other machines, and the web pages open on this one. */
export function guard(options: GuardOptions = {}): Guard {
  const { host = LOOPBACK, token = variable(TOKEN_VARIABLE), pages, openPaths = [] } = options;
  const remedy = `Set ${TOKEN_VARIABLE} to a secret, such as the output of \`openssl rand -hex 24\`.`;
  if (token === undefined && !isLoopback(host)) {
    throw usageError("--host", `other machines could reach ${host || "it"}, and there is no token.`, remedy);
  }
  if (token !== undefined && !TOKEN_FORM.test(token)) {
    throw usageError(TOKEN_VARIABLE, "a token has 16 or more ASCII characters, and no spaces.", remedy);
  }
  const expected = token === undefined ? undefined : digest(token);
  const challenge = { "www-authenticate": pages ? 'Basic realm="Sureline"' : "Bearer" };

  return (request) => {
    const { host: named = "", authorization = "" } = request.headers;
    // A page can point its own name at 127.0.0.1, but cannot change the name that it sends, nor learn a token.
    if (!expected && !isLoopback(named.replace(/:\d+$/, ""))) {
      return new Refusal(403, "foreign_host", `Call it as localhost or ${LOOPBACK}. Another name needs a token.`);
    }
    if (isFromAnotherSite(request, pages)) {
      return new Refusal(403, "foreign_origin", "Requests from other web pages are refused. Call it from a server.");
    }
    if (expected && !timingSafeEqual(digest(secretIn(authorization)), expected) && !openPaths.includes(request.url!)) {
      return new Refusal(401, "wrong_token", `Send the server's ${TOKEN_VARIABLE} as the key.`, challenge);
    }
    return undefined;
  };
}

function isFromAnotherSite({ method, headers }: Parameters<Guard>[0], pages = false): boolean {
  const { origin, host } = headers;
  if (origin !== undefined) return origin !== `http://${host}` && origin !== `https://${host}`;
  // A browser sends no Origin for an image, a script or a frame.
  if (!headers["sec-fetch-site"]?.match(/^(cross|same)-site$/)) return false;
  return !(pages && method === "GET" && headers["sec-fetch-dest"] === "document");
}

function secretIn(authorization: string): string {
  const [scheme = "", value = ""] = authorization.split(/ +/, 2);
  if (scheme.toLowerCase() !== "basic") return value;
  const pair = Buffer.from(value, "base64").toString();
  return pair.slice(pair.indexOf(":") + 1);
}

/** Digests have one length, so comparing them shows nothing of the token's. */
function digest(secret: string): Buffer {
  return createHash("sha256").update(secret).digest();
}
