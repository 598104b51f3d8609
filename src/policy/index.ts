export { type Cascaded, type CascadeOptions, cascade } from "../engines/wrappers/cascade.js";
export { type Certificate, type CertifyOptions, certifyThreshold } from "../stats/certify.js";
export { type Gate, type Gated, type GatedDecision, type GatedResult, gate } from "./gate.js";
export { type Lock, type Policy, readLock } from "./lock.js";
export type { Band, Reason, Verdict } from "./verdict.js";
