/** The first three are an ordinary policy's, and the last three a guard's. */
export type Band = "act" | "confirm" | "hand_over" | "allow" | "warn" | "quarantine";

export const GUARD_BANDS: readonly string[] = ["allow", "warn", "quarantine"];

/** The bands in which the application acts on the answer with nobody asked. */
export const ACCEPTED_BANDS: readonly string[] = ["act", "allow", "quarantine"];

export function isAccepted({ band }: { readonly band: string }): boolean {
  return ACCEPTED_BANDS.includes(band);
}

/** What an accepted band becomes when someone has to look after all. */
export function demotedBand(band: string): Band {
  return band === "act" ? "confirm" : "warn";
}
