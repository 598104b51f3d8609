import { Socket } from "node:net";
import fc from "fast-check";

fc.configureGlobal({ seed: 20270102 });

// No test may reach a vendor, even on a machine that has a network and a key.
const connect = Socket.prototype.connect;
Socket.prototype.connect = function (...args) {
  const [target] = args.flat();
  const host = (typeof target === "object" ? target.host : args[1]) ?? "localhost";
  if (typeof host === "string" && !/^(localhost|127\.[\d.]+|::1)$/.test(host)) {
    throw new Error(`A test tried to connect to ${host}.`);
  }
  return connect.apply(this, args);
};
