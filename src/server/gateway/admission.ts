import { usageError } from "../../core/errors.js";
import { MiB } from "../../core/units.js";
import { Refusal } from "../refusal.js";
import type { ServeOptions } from "./options.js";

const LARGEST_BODY_MIB = 64;
/** All the bodies in hand may together be this many times the largest. */
const BODIES_HELD = 16;

const OVERLOADED = new Refusal(429, "overloaded", "The gateway has too many requests under way. Try again.", {
  "retry-after": "1",
});

/** Counts the work under way. Nothing queues: what does not fit is refused at once. */
export class Admission {
  readonly maxBodyBytes: number;
  inFlight = 0;
  private bytes = 0;
  private readonly concurrency: number;

  constructor({ concurrency = 256, maxBody = 8 }: ServeOptions) {
    if (!(Number.isInteger(concurrency) && concurrency >= 1)) {
      throw usageError("--concurrency", `${concurrency} is not a count.`, "Give a whole number from 1.");
    }
    if (!(maxBody > 0 && maxBody <= LARGEST_BODY_MIB)) {
      throw usageError("--max-body", `${maxBody} is out of range.`, `Give MiB, above 0 and up to ${LARGEST_BODY_MIB}.`);
    }
    this.concurrency = concurrency;
    this.maxBodyBytes = Math.ceil(maxBody * MiB);
  }

  enter(): void {
    if (this.inFlight >= this.concurrency) throw OVERLOADED;
    this.inFlight++;
  }

  /** Gives the bytes back, for `leave`. */
  hold(bytes: number): number {
    if (this.bytes + bytes > BODIES_HELD * Math.max(this.maxBodyBytes, MiB)) throw OVERLOADED;
    this.bytes += bytes;
    return bytes;
  }

  leave(bytes: number): void {
    this.inFlight--;
    this.bytes -= bytes;
  }
}
