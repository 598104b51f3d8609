import { distance } from "fastest-levenshtein";

const LONGEST_SHOWN = 60;

/** The candidates closest in spelling, closest first. */
function nearest(word: string, candidates: readonly string[], count = 3): string[] {
  const lower = word.slice(0, 200).toLowerCase();
  return candidates
    .map((candidate) => ({ candidate, edits: distance(lower, candidate.slice(0, 200).toLowerCase()) }))
    .sort((a, b) => a.edits - b.edits)
    .slice(0, count)
    .map(({ candidate }) => candidate);
}

/** A name in quotes, on one line and short enough for a message. */
export function quoted(name: string): string {
  return JSON.stringify(name.length > LONGEST_SHOWN ? `${name.slice(0, LONGEST_SHOWN)}…` : name);
}

/** A remedy for a name that is not among the candidates: all of them when few, else the nearest. */
export function suggest(word: string, candidates: readonly string[]): string {
  if (candidates.length <= 6) return `Use one of ${nearest(word, candidates, 6).map(quoted).join(", ")}.`;
  return `The nearest are ${nearest(word, candidates).map(quoted).join(", ")}.`;
}
