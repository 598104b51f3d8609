import { Socket } from "node:net";
import fc from "fast-check";
import { afterEach, expect } from "vitest";
import { isLoopback } from "../src/engines/http/access.js";
import { PROVIDERS } from "../src/engines/providers.js";

fc.configureGlobal({ seed: 20270102 });

// No test may reach a vendor, even on a machine that has a network and a key.
for (const { keyEnv = [], baseUrl, accountEnv } of Object.values(PROVIDERS)) {
  for (const name of [...keyEnv, baseUrl?.env, accountEnv]) if (name) delete process.env[name];
}

const refused: string[] = [];
const connect = Socket.prototype.connect;
Socket.prototype.connect = function (...args) {
  const [first, second] = args.flat();
  const host = (typeof first === "object" ? first.host : second) ?? "localhost";
  if (typeof host === "string" && !isLoopback(host) && host !== "::1") {
    refused.push(host);
    throw new Error(`Tests may not connect to ${host}.`);
  }
  return connect.apply(this, args);
};

// An engine would turn that error into a failure, so the test is failed here too.
afterEach(() => expect(refused.splice(0)).toEqual([]));
