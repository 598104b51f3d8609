import { usageError } from "../core/errors.js";
import { isRecord, type JsonObject } from "../core/json.js";
import { metadataOf, type ObjectSchema } from "./schema.js";

interface WithConverter {
  readonly "~standard": { readonly jsonSchema?: { input(options: { target: string }): JsonObject } };
}

/** The JSON Schema of a verdict in the form that structured outputs take: objects closed, every field required. */
export async function replySchema(schema: ObjectSchema): Promise<JsonObject> {
  // A schema's own copy of Zod knows it best. Mini and older versions carry no converter, so ours serves them.
  const converter = (schema as unknown as WithConverter)["~standard"].jsonSchema;
  const { toJSONSchema } = await import("zod/v4/core");
  try {
    const plain =
      converter?.input({ target: "draft-2020-12" }) ??
      toJSONSchema(schema as never, { io: "input", override: describe });
    return closed(inlinedRoot(plain as JsonObject)) as JsonObject;
  } catch {
    const remedy = "Use strings, numbers, booleans, enums, lists and objects: no dates, maps or big integers.";
    throw usageError("schema", "it cannot be written as JSON Schema.", remedy);
  }
}

/** An older copy of Zod keeps its descriptions where ours does not look. */
function describe({ zodSchema, jsonSchema }: { zodSchema: object; jsonSchema: { description?: string } }): void {
  const { description } = metadataOf(zodSchema as ObjectSchema);
  if (description) jsonSchema.description = description;
}

/** A schema with an id is written as a reference, and the root of a reply must be an object. */
function inlinedRoot({ $ref, ...root }: JsonObject): JsonObject {
  const target = typeof $ref === "string" && (root.$defs as JsonObject | undefined)?.[$ref.replace("#/$defs/", "")];
  return isRecord(target) ? { ...(target as JsonObject), ...root } : root;
}

function closed(node: unknown): unknown {
  if (Array.isArray(node)) return node.map(closed);
  if (!isRecord(node)) return node;
  const { $schema, default: _, oneOf, ...rest } = node;
  const result: Record<string, unknown> = oneOf ? { ...rest, anyOf: oneOf } : rest;
  for (const key of ["items", "prefixItems", "anyOf", "allOf", "additionalProperties"]) {
    if (key in result) result[key] = closed(result[key]);
  }
  for (const key of ["properties", "$defs"]) {
    const named = result[key];
    if (isRecord(named))
      result[key] = Object.fromEntries(Object.entries(named).map(([name, one]) => [name, closed(one)]));
  }
  if (!isRecord(result.properties)) return result;
  return { ...result, required: Object.keys(result.properties), additionalProperties: false };
}
