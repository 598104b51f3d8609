import { hash } from "node:crypto";

export const SIDES = ["off", "on"] as const;
export type Side = (typeof SIDES)[number];

/** What an application may say that it used. Each is null when it did not say. */
export const USAGE = ["llm_calls", "tokens", "cost_usd", "decisions", "fallbacks", "decision_ms"] as const;
export type Usage = Readonly<Record<(typeof USAGE)[number], number | null>>;

/** One case, run once on one side. It holds no prompt and no reply. */
export interface TurnRow extends Usage {
  readonly case: string;
  readonly group?: string;
  readonly side: Side;
  readonly repeat: number;
  readonly setup_ms: number | null;
  readonly latency_ms: number | null;
  /** A name for what went wrong, such as `timeout` or `http_500`. */
  readonly error: string | null;
  /** Null when the case has no keywords and the application did not judge itself. */
  readonly correct: boolean | null;
  readonly reply_hash: string | null;
}

/** Case and spacing aside. */
export function normalised(text: string): string {
  return text
    .normalize("NFC")
    .toLowerCase()
    .trim()
    .replace(/\s{2,}|[^\S ]/g, " ");
}

/** Of a reply that is `normalised`. */
export function replyHash(text: string): string {
  return hash("sha256", text).slice(0, 16);
}
