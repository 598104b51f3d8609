import { inputError } from "../core/errors.js";
import { isRecord, own, put } from "../core/json.js";
import { quoted, suggest } from "../core/nearest.js";
import { readExampleRows, type StoredExample } from "../formats/evalr.js";
import { type ObjectSchema, shapeOf } from "./schema.js";
import { type Field, outcomeOf } from "./view.js";

/** An input, with what a person made of it. */
export interface Example<Input = unknown, Value = Record<string, unknown>> {
  /** Its position from 1 by default. */
  readonly id?: string | number;
  readonly input: Input;
  /** A field that is absent has no label. */
  readonly verdict?: Partial<Value> | null;
  /** Examples of one group, such as a customer, never count as independent. */
  readonly group?: string | number;
  /** What results are sliced by. */
  readonly kind?: string;
}

export interface CheckedExample extends Example {
  readonly id: string;
  readonly group?: string;
  readonly place: string;
}

/** Reads a JSONL or JSON file of examples, or the latest version in the folder of an evalr dataset. */
export async function loadExamples(source: string | readonly unknown[]): Promise<CheckedExample[]> {
  const rows =
    typeof source === "string"
      ? await readExampleRows(source)
      : Array.from(source ?? [], (row, at) => ({ place: `example ${at + 1}`, row }));
  if (rows.length === 0) {
    throw inputError(typeof source === "string" ? source : "examples", "there are no examples.", "Give at least one.");
  }
  const seen = new Set<string>();
  return rows.map((row, at) => {
    const example = checked(row, at);
    if (seen.has(example.id)) throw inputError(row.place, "an earlier example has its id.", "Give each its own.");
    seen.add(example.id);
    return example;
  });
}

function checked({ place, row }: StoredExample, position: number): CheckedExample {
  if (!isRecord(row) || (row.input ?? null) === null) {
    throw inputError(place, "it has no `input`.", "Give each example an id, an input and a verdict.");
  }
  const { input, verdict = null } = row;
  if (verdict !== null && !isRecord(verdict)) {
    throw inputError(place, "its `verdict` is not an object.", "Give the verdict's fields by name, or null.");
  }
  const nameIn = (key: string): string | undefined => {
    const value = row[key] ?? undefined;
    if (value === undefined || typeof value === "string" || typeof value === "number") return value?.toString();
    throw inputError(place, `its \`${key}\` is neither text nor a number.`, "Give one of those, or leave it out.");
  };
  return {
    id: nameIn("id") ?? String(position + 1),
    input,
    verdict,
    group: nameIn("group"),
    kind: nameIn("kind"),
    place,
  };
}

/** An example's labels as outcomes. A fraction is checked too, but has no outcome. */
export function labelsOf(
  { verdict, place }: CheckedExample,
  schema: ObjectSchema,
  fields: readonly Field[],
): Record<string, string> {
  const shape = shapeOf(schema);
  const stray = Object.keys(verdict ?? {}).find((name) => !Object.hasOwn(shape, name));
  if (stray !== undefined) {
    throw inputError(place, `the schema has no field ${quoted(stray)}.`, suggest(stray, Object.keys(shape)));
  }
  const labels: Record<string, string> = {};
  for (const field of fields) {
    const value = own(verdict ?? undefined, field.name);
    const outcome = outcomeOf(field, value);
    if (outcome !== undefined) put(labels, field.name, outcome);
    else if (value !== undefined && value !== null && !isFractionOf(field, value)) {
      const values = [...field.values.values()].map((one) => JSON.stringify(one));
      const remedy = field.scale
        ? `a number from 0 to ${field.scale}`
        : `one of ${values.slice(0, 12).join(", ")}${values.length > 12 ? ", …" : ""}`;
      throw inputError(place, `its label for ${quoted(field.name)} does not fit the schema.`, `Give ${remedy}.`);
    }
  }
  return labels;
}

export function isFractionOf({ scale }: Field, value: unknown): value is number {
  return scale !== undefined && typeof value === "number" && value >= 0 && value <= scale;
}
