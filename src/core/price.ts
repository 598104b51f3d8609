import type { Price } from "./engine.js";
import { usageError } from "./errors.js";
import { isAmount } from "./ranges.js";

/** For engines that run in this process: there is no bill, and hardware is not counted. */
export const FREE: Price = { inputPerMillionUsd: 0, outputPerMillionUsd: 0 };

export function isFree(price: Price | undefined): boolean {
  return price?.inputPerMillionUsd === 0 && price.outputPerMillionUsd === 0;
}

/** Half a price would make every cost, and so any cap on spending, meaningless. */
export function checkPrice(place: string, price: Price | undefined): void {
  if (price === undefined || (isAmount(price?.inputPerMillionUsd) && isAmount(price.outputPerMillionUsd))) return;
  throw usageError(
    place,
    "its `price` cannot be used.",
    "Give `inputPerMillionUsd` and `outputPerMillionUsd`, from 0.",
  );
}

/** Null without a price, or without a count that the price depends on. */
export function costOf(price: Price | undefined, input: number | null, output: number | null): number | null {
  if (price === undefined) return null;
  if (input === null && price.inputPerMillionUsd > 0) return null;
  if (output === null && price.outputPerMillionUsd > 0) return null;
  return ((input ?? 0) * price.inputPerMillionUsd + (output ?? 0) * price.outputPerMillionUsd) / 1e6;
}

/** Vendors publish no tokenizer. Three bytes a token is on the high side for English. */
export const BYTES_A_TOKEN = 3;

export function estimateTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_A_TOKEN);
}
