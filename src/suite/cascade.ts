import * as z from "zod";
import type { Engine } from "../core/engine.js";
import { usageError } from "../core/errors.js";
import { cascade } from "../engines/wrappers/cascade.js";

const probability = z.number().min(0).max(1);

/** The keys that `provider: cascade` adds to an entry of a suite's `engines`. */
export const cascadeSettings = {
  stages: z.array(z.string()).min(2).optional().describe("A cascade's engines, by name, cheapest first."),
  below: z
    .union([probability, z.array(probability)])
    .optional()
    .describe("A cascade asks the next stage below this probability. A list has one for each stage but the last."),
  grey_zone: z
    .tuple([probability, probability])
    .optional()
    .describe("A cascade asks the next stage about a noul whose probability of yes lies between these two."),
};

export async function buildCascade(
  name: string,
  { stages, below, grey_zone }: z.infer<z.ZodObject<typeof cascadeSettings>>,
  context: { open(name: string): Promise<Engine> },
): Promise<Engine> {
  if (!stages) throw usageError(`engine ${name}`, "a cascade needs `stages`.", "List its engines, cheapest first.");
  const engines: Engine[] = [];
  for (const stage of stages) engines.push(await context.open(stage));
  // The suite closes the stages, which other engines may share.
  return { ...cascade(engines, { name, below, greyZone: grey_zone }), close: undefined };
}
