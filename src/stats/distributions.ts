import { createRequire } from "node:module";
import { boundary } from "./search.js";

/** The package's `exports` hide its own types. */
interface Cephes {
  incbet(a: number, b: number, x: number): number;
  lgam(x: number): number;
  ndtr(z: number): number;
  ndtri(p: number): number;
}

let loaded: Cephes | undefined;

/** Only the CommonJS build compiles its WebAssembly synchronously, and it does so when first needed. */
function cephes(): Cephes {
  loaded ??= createRequire(import.meta.url)("cephes") as Cephes;
  return loaded;
}

export function normalCdf(z: number): number {
  return cephes().ndtr(z);
}

export function normalQuantile(p: number): number {
  if (p <= 0 || p >= 1) return p <= 0 ? -Infinity : Infinity;
  return cephes().ndtri(p);
}

/** The `z` for which a standard normal lies between `-z` and `z` with probability `level`. */
export function normalCritical(level: number): number {
  return -normalQuantile((1 - level) / 2);
}

/** The same for Student's t. The degrees of freedom need not be whole. */
export function studentCritical(level: number, freedom: number): number {
  const share = betaQuantile(level, 0.5, freedom / 2);
  return Math.sqrt((freedom * share) / (1 - share));
}

export function betaCdf(x: number, a: number, b: number): number {
  return cephes().incbet(a, b, x);
}

/** By bisection, since the library's own inverse throws when it loses a digit. */
export function betaQuantile(p: number, a: number, b: number): number {
  return boundary(0, 1, (x) => betaCdf(x, a, b) <= p);
}

export function logChoose(n: number, k: number): number {
  const { lgam } = cephes();
  return lgam(n + 1) - lgam(k + 1) - lgam(n - k + 1);
}
