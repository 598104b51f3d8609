import { type Failure, failure } from "../core/answer.js";
import { usageError } from "../core/errors.js";
import { isRecord } from "../core/json.js";
import { quoted } from "../core/nearest.js";

// Schemas are read through `_zod.def`, which every copy of Zod 4 and Zod Mini shares, so that none is imported.

/** A Zod 4 object, classic or mini, that parses to `Value`. */
export interface ObjectSchema<Value = unknown> {
  readonly _zod: { readonly output: Value; readonly def: { readonly type: "object" } };
}

interface Check {
  readonly check?: string;
  readonly format?: string;
  readonly value?: unknown;
  readonly inclusive?: boolean;
}

interface Definition extends Check {
  readonly type: string;
  readonly innerType?: SchemaNode;
  readonly shape?: Readonly<Record<string, SchemaNode>>;
  readonly options?: readonly SchemaNode[];
  readonly checks?: readonly { readonly _zod: { readonly def: Check } }[];
  readonly defaultValue?: unknown;
  readonly getter?: () => SchemaNode;
}

type Validated = { readonly value?: unknown; readonly issues?: readonly { readonly path?: readonly unknown[] }[] };

export interface SchemaNode {
  readonly _zod: {
    readonly def: Definition;
    readonly values?: ReadonlySet<unknown>;
    readonly optin?: string;
    readonly version: Readonly<Record<"major" | "minor" | "patch", number>>;
  };
  readonly "~standard": { validate(value: unknown): Validated | Promise<Validated> };
  meta?(): Metadata | undefined;
}

interface Metadata {
  readonly title?: string;
  readonly description?: string;
}

function nodeOf(schema: ObjectSchema): SchemaNode {
  return schema as unknown as SchemaNode;
}

export function shapeOf(schema: ObjectSchema, place = "schema"): Readonly<Record<string, SchemaNode>> {
  const definition = nodeOf(schema)?._zod?.def;
  if (definition?.type !== "object") {
    throw usageError(place, "it is not a Zod 4 object.", "Pass z.object({ … }), with no transform after it.");
  }
  if (hidesMetadata(nodeOf(schema))) {
    throw usageError(
      place,
      "this version of Zod Mini keeps its descriptions from other code.",
      "Upgrade to zod 4.1.13 or later.",
    );
  }
  return definition.shape!;
}

function hidesMetadata({ meta, _zod: { version } }: SchemaNode): boolean {
  return !meta && version.major === 4 && (version.minor === 0 || (version.minor === 1 && version.patch < 13));
}

/** Zod Mini's schemas have no `meta`, but copies of Zod from 4.1.13 keep their metadata in one global registry. */
export function metadataOf(schema: SchemaNode | ObjectSchema): Metadata {
  const shared = (globalThis as { __zod_globalRegistry?: WeakMap<object, Metadata> }).__zod_globalRegistry;
  return (schema as SchemaNode).meta?.() ?? shared?.get(schema) ?? {};
}

const WRAPPERS = ["optional", "nullable", "default", "prefault", "catch", "readonly", "nonoptional"];

/** A field's schema and those that it wraps, outermost first. */
export function layersOf(node: SchemaNode): SchemaNode[] {
  const { type, innerType } = node._zod.def;
  return WRAPPERS.includes(type) ? [node, ...layersOf(innerType!)] : [node];
}

export function descriptionOf(node: SchemaNode): string | undefined {
  return layersOf(node)
    .map((layer) => metadataOf(layer).description)
    .find(Boolean);
}

/** A default that is made afresh each time, such as an id or a date, is no part of a version. */
export function constantDefault(node: SchemaNode): string | undefined {
  const read = (): unknown => layersOf(node).find(({ _zod }) => "defaultValue" in _zod.def)?._zod.def.defaultValue;
  const text = (value: unknown): string => (typeof value === "object" ? JSON.stringify(value) : String(value));
  const first = read();
  return first === undefined || first instanceof Date || text(first) !== text(read()) ? undefined : text(first);
}

/** The types, limits, defaults and wording of a schema at every depth, as JSON to hash. */
export function outlineOf(part: unknown, seen = new Map<unknown, number>()): unknown {
  if (typeof part === "function") return null;
  if (typeof part !== "object" || part === null) return String(part);
  if (part instanceof RegExp || part instanceof Date) return String(part.valueOf());
  if (!("_zod" in part)) {
    const keys = Object.keys(part).filter((key) => key !== "defaultValue");
    return keys.map((key) => [key, outlineOf((part as Record<string, unknown>)[key], seen)]);
  }
  const node = part as SchemaNode;
  if (seen.has(node)) return seen.get(node);
  seen.set(node, seen.size);
  const { def } = node._zod;
  // A lazy schema remembers what its getter made, which ends a recursion.
  const content = def.getter ? (node._zod as { innerType?: unknown }).innerType : def;
  return [metadataOf(node), constantDefault(node), outlineOf(content, seen)];
}

/** Parses a verdict. Zod's own messages may quote what was given, so a failure names only the fields. */
export async function parseValue<Value>(
  schema: ObjectSchema<Value>,
  given: unknown,
): Promise<{ readonly ok: true; readonly value: Value } | Failure> {
  const { value, issues } = await nodeOf(schema)["~standard"].validate(given);
  if (!issues) return { ok: true, value: value as Value };
  const names = Object.keys(shapeOf(schema)).filter((name) => issues.some(({ path }) => path?.[0] === name));
  const where = isRecord(given) && names.length > 0 ? ` at ${names.map(quoted).join(", ")}` : "";
  return failure("invalid", "schema_mismatch", `The verdict does not fit its schema${where}.`);
}
