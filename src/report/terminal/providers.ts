import { dollars, mebibytes, printable, UNKNOWN, whole } from "../../core/format.js";
import type { ProviderDescription } from "../../engines/catalog.js";
import type { Discovery } from "../../engines/discovery.js";
import { table } from "./table.js";

const limit = (value: number | null): string => (value === null ? UNKNOWN : whole(value));

/** What `providers` prints. `others` are the providers that are not presets. */
export function providersText(presets: readonly ProviderDescription[], others: readonly string[]): string {
  const rows = presets.map((preset) => {
    const { questions, options, levels, images } = preset.limits;
    const price = preset.prices.find(({ model }) => model === preset.model)?.input_per_million_usd;
    const limits = [questions, options, levels].map(limit);
    return [preset.provider, keyText(preset, 1), modelText(preset), ...limits, images ? "yes" : "no", dollars(price)];
  });
  return [
    table(["provider", "key", "default model", "questions", "options", "levels", "images", "price"], rows, 3),
    "",
    `Prices are for a million input tokens. ${UNKNOWN} is not known. A key in brackets is optional.`,
    `Other providers: ${others.join(", ")}.`,
    "`sureline providers NAME` gives a provider's endpoint and its prices by model, with their dates.",
  ].join("\n");
}

export function providerText(preset: ProviderDescription): string {
  const { limits, base_url_env } = preset;
  const stated = [
    limits.questions && `${limits.questions} questions`,
    limits.options && `${limits.options} options`,
    limits.levels && `${limits.levels} levels`,
    limits.context_tokens && `${whole(limits.context_tokens)} tokens`,
    limits.state_characters && `${whole(limits.state_characters)} characters of state`,
    limits.body_bytes && `${mebibytes(limits.body_bytes)} a request`,
  ].filter(Boolean);
  const facts = [
    ["dialect", preset.dialect],
    ["endpoint", preset.endpoint ?? "(name one)"],
    ...(base_url_env ? [["base URL", base_url_env]] : []),
    ["key", keyText(preset)],
    ["default model", modelText(preset)],
    ["limits", stated.join(", ") || "none known"],
    ["images", limits.images ? "yes" : "no"],
  ];
  const prices = preset.prices.map((one) => [
    one.model,
    dollars(one.input_per_million_usd),
    one.checked_at,
    one.source,
  ]);
  return [
    table([preset.provider, preset.title], facts, 2),
    prices.length > 0
      ? table(["model", "million input tokens", "as of", "source"], prices, 4)
      : "No price is known. Set `input_per_million_usd` to see costs, unless its replies state them.",
  ].join("\n\n");
}

export function discoveryText({ model, models, source, fetchedAt }: Discovery): string {
  if (source === "alias") return model === null ? "No model is known." : `Without a list, use ${model}.`;
  const rows = models.map(({ name, releaseDate, checkpoint }) => [name, releaseDate ?? UNKNOWN, checkpoint ?? UNKNOWN]);
  const cached = source === "cache" ? [`This list is from ${printable(fetchedAt!)}. --refresh asks again.`] : [];
  const advice = model === null ? [] : [`Use ${printable(model)}.`];
  return `${table(["model", "released", "checkpoint"], rows, 3)}\n\n${[...advice, ...cached].join(" ")}`;
}

function keyText({ key_env, key_required, key_found_in }: ProviderDescription, most = Infinity): string {
  if (key_found_in) return `${key_found_in} (set)`;
  const names = key_env.slice(0, most).join(" or ");
  return key_env.length === 0 ? "none" : key_required ? names : `[${names}]`;
}

function modelText({ model, model_required }: ProviderDescription): string {
  return model ?? (model_required ? "(name one)" : "(the server's)");
}
