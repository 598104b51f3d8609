import type { Ask, Reply } from "../../core/define-engine.js";

/** A wire format for questions and answers. */
export interface Dialect {
  encode(ask: Ask, model: string | undefined): string;
  /** Finds each answer in a successful reply. Checking the answers is the validator's job. */
  decode(body: Readonly<Record<string, unknown>>, ask: Ask): Reply;
}

/** JSON without lone surrogates, one of which makes a vendor reject the whole request. */
export function wireJson(value: unknown): string {
  const text = JSON.stringify(value);
  // JSON.stringify escapes a surrogate only when it stands alone.
  if (!text.includes("\\ud")) return text;
  return text.replace(/\\(?:ud[89a-f][0-9a-f]{2}|.)/g, (sequence) => (sequence.length === 6 ? "\uFFFD" : sequence));
}

export function tokenCount(value: unknown): number | null {
  return Number.isSafeInteger(value) && (value as number) >= 0 ? (value as number) : null;
}

/** A model's name goes into journals and terminals, so anything that does not look like one is unknown. */
export function modelName(value: unknown): string | null {
  return typeof value === "string" && /^[^\p{C}]{1,512}$/u.test(value.trim()) ? value.trim() : null;
}
