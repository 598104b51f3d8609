import { percent } from "../core/format.js";
import { quoted } from "../core/nearest.js";
import type { AnswerRecord } from "../journal/schema.js";
import { binomialCdf } from "../stats/binomial.js";

/** A sample may fall this far below the traffic's share of hand-overs, as it does when traffic drifts. */
const TOLERANCE = 0.8;
const IMPLAUSIBLE = 0.01;

/** Whether a gate handed over an answer that the model gave. Undefined for a failure, and with no gate. */
export function handedOver({ status, verdict }: AnswerRecord): boolean | undefined {
  return status === "ok" && verdict ? verdict.band === "hand_over" : undefined;
}

/** For each question, how many of some gated answers were handed over. */
export class HandOvers {
  private readonly counts = new Map<string, { gated: number; handed: number }>();

  add(question: string, handed: boolean | undefined): void {
    if (handed === undefined) return;
    const counts = this.counts.get(question) ?? { gated: 0, handed: 0 };
    counts.gated++;
    counts.handed += Number(handed);
    this.counts.set(question, counts);
  }

  /** Says where this sample has clearly fewer hand-overs than the traffic, and so lacks its hard cases. */
  shortfallFrom(traffic: HandOvers): string | undefined {
    for (const [question, { gated, handed }] of this.counts) {
      const all = traffic.counts.get(question)!;
      const share = all.handed / all.gated;
      if (share === 0 || binomialCdf(handed, gated, TOLERANCE * share) >= IMPLAUSIBLE) continue;
      return `the gate handed over ${percent(share)} of the answers to ${quoted(question)}, and ${percent(handed / gated)} of the labelled ones`;
    }
    return undefined;
  }
}
