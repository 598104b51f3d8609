import { inputError } from "../core/errors.js";
import { isRecord, own } from "../core/json.js";
import { quoted } from "../core/nearest.js";
import { BYTES_A_TOKEN } from "../core/price.js";
import type { State } from "../core/question.js";
import { requireWhole } from "../core/ranges.js";
import { firstFailing } from "../stats/search.js";
import { descriptionOf, type ObjectSchema, shapeOf } from "./schema.js";

const SHORTENED = "[... shortened ...]";
/** Raise it when the same input would be rendered differently, since that can change a verdict. */
const LAYOUT = 1;

/** What a model will read, from a formatter that may have cut it. */
export class FormattedInput {
  constructor(
    readonly text: string,
    readonly truncated: boolean,
  ) {}
}

/** Turns an input into what the model reads. */
export type Formatter<Input> = (input: Input) => State | FormattedInput;

export interface FormatOptions<Input = unknown> {
  /** Names the fields to show, in order, and lends their descriptions to the headings. */
  readonly input?: ObjectSchema<Input>;
  /** 30,000 by default, at three bytes a token. */
  readonly maxTokens?: number;
}

/** Renders each field under a heading. Over the budget, old list items go first, then the middle of long text. */
export function formatInput<Input>(input: Input, options?: FormatOptions<Input>): FormattedInput {
  return defaultFormatter(options).format(input);
}

/** `identity` stands for all that shapes its text. */
export function defaultFormatter({ input: schema, maxTokens = 30_000 }: FormatOptions = {}): {
  readonly format: (input: unknown) => FormattedInput;
  readonly identity: unknown;
} {
  requireWhole("maxTokens", maxTokens, 1, 100_000_000);
  const shape = schema && Object.entries(shapeOf(schema, "input"));
  const named = shape?.map(([name, node]) => [name, heading(name, descriptionOf(node))] as const);
  const required = shape?.filter(([, node]) => node._zod.optin === undefined).map(([name]) => name) ?? [];
  const budget = maxTokens * BYTES_A_TOKEN;

  function format(input: unknown): FormattedInput {
    const missing = required.find((name) => fieldOf(input, name) === undefined);
    if (missing !== undefined) {
      throw inputError("input", `it has no ${quoted(missing)}.`, "Give it one, or make the field optional.");
    }
    const titles = hasFields(input) && (named ?? Object.keys(input).map((name) => [name, heading(name)] as const));
    const fields: (readonly [string, unknown])[] = titles
      ? titles.map(([name, title]) => [title, fieldOf(input, name)])
      : [["", input ?? undefined]];
    const present = fields.filter(([, value]) => value !== undefined && typeof value !== "function");
    if (present.length === 0) throw inputError("input", "it has nothing to judge.", "Pass text, a list or an object.");
    return fit(
      present.map(([title]) => title),
      present.map(([, value]) => (Array.isArray(value) ? listBody(value, budget) : textBody(rendered(value)))),
      budget,
    );
  }
  return { format, identity: [LAYOUT, maxTokens, named] };
}

function hasFields(input: unknown): input is Readonly<Record<string, unknown>> {
  return isRecord(input) && !(input instanceof Map || input instanceof Set || input instanceof Date);
}

/** An input may be an instance, whose fields are getters that it inherits. */
function fieldOf(input: unknown, name: string): unknown {
  if (!hasFields(input)) return undefined;
  return name in Object.prototype ? own(input, name) : input[name];
}

/** JSON that also shows what JSON would drop or refuse: maps, sets and big integers. */
export function jsonOf(value: unknown): string {
  try {
    const shown = (_: string, item: unknown): unknown =>
      item instanceof Map || item instanceof Set ? [...item] : typeof item === "bigint" ? String(item) : item;
    return JSON.stringify(value, shown) ?? "null";
  } catch {
    // The engine's message names the keys of a cycle, which may be the user's text.
    throw inputError("input", "it cannot be written as JSON.", "Remove its cycles, or pass a `format` function.");
  }
}

function rendered(value: unknown): string {
  return typeof value === "string" ? value : jsonOf(value);
}

function heading(name: string, description?: string): string {
  return `## ${name}${description ? `: ${description}` : ""}\n`;
}

/** A field's text, which may be able to shrink by dropping items. */
interface Body {
  /** Its bytes after dropping as few items as bring it within `limit`, or as near as it gets. */
  size(limit: number): number;
  render(limit: number): { readonly text: string; readonly dropped: boolean };
}

function textBody(text: string): Body {
  const bytes = Buffer.byteLength(text);
  return { size: () => bytes, render: () => ({ text, dropped: false }) };
}

/** The first item and the newest stay. Items too old for any budget are never rendered. */
function listBody(items: readonly unknown[], budget: number): Body {
  if (items.length <= 2) return textBody(Array.from(items, rendered).join("\n"));
  const first = rendered(items[0]);
  const newestFirst: string[] = [];
  const totals = [Buffer.byteLength(first)];
  for (let at = items.length - 1; at > 0 && (newestFirst.length === 0 || totals.at(-1)! <= 2 * budget); at--) {
    newestFirst.push(rendered(items[at]));
    totals.push(totals.at(-1)! + 1 + Buffer.byteLength(newestFirst.at(-1)!));
  }
  const all = items.length - 1;
  const marker = (kept: number): string => (kept === all ? "" : `\n[... ${all - kept} earlier items omitted ...]`);
  const sizeWith = (kept: number): number => totals[kept]! + marker(kept).length;
  function keptWithin(limit: number): number {
    // The marker may be longer than all that could be dropped.
    if (newestFirst.length === all && sizeWith(all) <= Math.max(limit, sizeWith(1))) return all;
    return largest(1, Math.min(newestFirst.length, all - 1), (kept) => sizeWith(kept) <= limit);
  }
  return {
    size: (limit) => sizeWith(keptWithin(limit)),
    render(limit) {
      const kept = keptWithin(limit);
      return { text: [first + marker(kept), ...newestFirst.slice(0, kept).reverse()].join("\n"), dropped: kept < all };
    },
  };
}

/** Each step finds one ceiling for all fields, so the largest give way first and a short field is never touched. */
function fit(headings: readonly string[], bodies: readonly Body[], budget: number): FormattedInput {
  const room = budget - Buffer.byteLength(headings.join("\n\n"));
  const ceiling = (size: (at: number, limit: number) => number): number =>
    largest(0, budget, (limit) => bodies.reduce((sum, _, at) => sum + size(at, limit), 0) <= room);

  const listLimit = ceiling((at, limit) => bodies[at]!.size(limit));
  const sizes = bodies.map((body) => body.size(listLimit));
  const textLimit = ceiling((at, limit) => Math.min(sizes[at]!, limit));
  let truncated = room < 0;
  const sections = bodies.map((body, at) => {
    const { text, dropped } = body.render(listLimit);
    const isLong = sizes[at]! > textLimit;
    truncated ||= dropped || isLong;
    return headings[at] + (isLong ? withoutMiddle(text, textLimit) : text);
  });
  const text = sections.join("\n\n");
  return new FormattedInput(room < 0 ? withoutMiddle(text, budget) : text, truncated);
}

/** The largest whole number in a range that passes a test which holds up to some point; `low` if none does. */
function largest(low: number, high: number, passes: (value: number) => boolean): number {
  return passes(high) ? high : firstFailing(low + 1, high, passes) - 1;
}

/** Keeps both ends of a text that is over `limit` bytes, and splits no code point. */
function withoutMiddle(text: string, limit: number): string {
  const room = limit - SHORTENED.length;
  if (room < 0) return "";
  const { read, written } = new TextEncoder().encodeInto(text, new Uint8Array(Math.ceil(room / 2)));
  const end = Buffer.from(text.slice(Math.max(read, text.length - (room - written))));
  let start = Math.max(0, end.length - (room - written));
  while (start < end.length && (end[start]! & 0xc0) === 0x80) start++;
  return text.slice(0, read) + SHORTENED + end.toString("utf8", start);
}
