import type { Price } from "../core/engine.js";
import { usageError } from "../core/errors.js";
import { own } from "../core/json.js";
import { quoted, suggest } from "../core/nearest.js";
import { MiB } from "../core/units.js";
import { geminiDialect } from "./dialects/gemini.js";
import { llmDialect } from "./dialects/llm.js";
import { openAiDialect } from "./dialects/openai.js";
import { systemOneDialect } from "./dialects/system-one.js";
import type { Provider } from "./provider.js";

const PNG_JPEG = ["image/png", "image/jpeg"];
const PNG_JPEG_WEBP = [...PNG_JPEG, "image/webp"];

/** Dollars for a million input tokens. Decision models do not bill output. */
function listed(inputPerMillionUsd: number, source: string, checkedAt: string): { price: Price } {
  return { price: { inputPerMillionUsd, outputPerMillionUsd: 0, source, checkedAt } };
}

const JEV_PRICE = listed(0.042, "https://docs.typesafe.ai/models", "2026-11");
const CLOUDFLARE_DOCS = "https://developers.cloudflare.com/workers-ai";
const PERPLEXITY_DOCS = "https://docs.perplexity.ai/docs/decisions/quickstart";
const MERAGPT_PRICE = listed(0.04, "https://github.com/Sandeep85Das/langchain-meragpt", "2026-10");

type Row = Omit<Provider, "name">;

const CLOUDFLARE = {
  dialect: systemOneDialect,
  style: { needsInstructions: true, images: "data-urls" },
  endpoint: "https://api.cloudflare.com/client/v4/accounts/{account}/ai/run/@cf/cloudflare/{model}",
  accountEnv: "CLOUDFLARE_ACCOUNT_ID",
  keyEnv: ["CLOUDFLARE_AUTH_TOKEN", "CLOUDFLARE_API_TOKEN"],
  keyRequired: true,
  requestIdHeader: "cf-ray",
  models: {
    clef: { ...listed(0.24, CLOUDFLARE_DOCS, "2026-11-08"), contextTokens: 65_536 },
    "clef-flash": { ...listed(0.038, CLOUDFLARE_DOCS, "2026-11-08"), contextTokens: 24_576 },
    "clef-omni": { ...listed(0.15, CLOUDFLARE_DOCS, "2026-11-08"), contextTokens: 64_000 },
  },
  joint: true,
  limits: {
    questions: 64,
    options: 255,
    levels: 10,
    questionId: /^[\w.-]{1,100}$/,
    wordedNouls: true,
    bodyBytes: 13 * MiB,
    images: { count: 4, types: PNG_JPEG_WEBP, bytesEach: 4 * MiB, bytesInAll: 8 * MiB },
  },
} satisfies Partial<Row>;

const OPENAI_ACCESS = {
  keyEnv: ["OPENAI_API_KEY"],
  keyRequired: true,
  requestIdHeader: "x-request-id",
} satisfies Partial<Row>;

const OPENROUTER = {
  dialect: systemOneDialect,
  // A fallback would be another host's answer under the same name.
  style: {
    needsInstructions: true,
    bothSides: true,
    optionalProbabilities: true,
    extra: { provider: { allow_fallbacks: false } },
  },
  keyEnv: ["OPENROUTER_API_KEY"],
  keyRequired: true,
  modelRule: "required",
  models: {
    "cloudflare/clef": { joint: true, contextTokens: 65_536 },
    "cloudflare/clef-flash": { joint: true, contextTokens: 24_576 },
  },
  spelling: { prefix: "typesafe/", date: /-20\d{6}$/ },
  limits: { wordedNouls: true },
} satisfies Partial<Row>;

const VERCEL = {
  style: { optionalProbabilities: true },
  keyEnv: ["AI_GATEWAY_API_KEY", "VERCEL_OIDC_TOKEN"],
  keyRequired: true,
  modelRule: "required",
} satisfies Partial<Row>;

const DATABRICKS = {
  dialect: systemOneDialect,
  keyEnv: ["DATABRICKS_TOKEN"],
  keyRequired: true,
} satisfies Partial<Row>;

const ROWS = {
  jev: {
    title: "TypeSafe Jev",
    dialect: systemOneDialect,
    style: { images: "assets" },
    endpoint: "https://api.typesafe.ai/v1/systemone",
    baseUrl: { env: "TYPESAFE_BASE_URL", path: "/v1/systemone" },
    keyEnv: ["TYPESAFE_API_KEY", "JEV_KEY"],
    keyRequired: true,
    imageHeaders: { "typesafe-danger-zone-images": "true" },
    requestIdHeader: "x-typesafe-request-id",
    model: "jev-1.14.0",
    models: { "jev-1.13.0": JEV_PRICE, "jev-1.14.0": JEV_PRICE },
    alias: "jev-latest",
    discovery: "names",
    decimals: 2,
    limits: {
      options: 255,
      levels: 10,
      wordedNouls: true,
      bodyBytes: 32 * MiB,
      images: { types: PNG_JPEG, bytesEach: 16 * MiB },
    },
  },
  "openai-decisions": {
    ...OPENAI_ACCESS,
    title: "OpenAI Decisions",
    dialect: openAiDialect,
    endpoint: "https://api.openai.com/v1/decisions",
    baseUrl: { env: "OPENAI_BASE_URL", path: "/decisions" },
    model: "gpt-6-luna",
    models: { "gpt-6-luna": listed(0.1, "https://developers.openai.com/api/docs/guides/decisions", "2026-11-08") },
    decimals: 2,
    limits: {
      questions: 400,
      options: 255,
      levels: 10,
      wordedNouls: true,
      images: { types: [...PNG_JPEG_WEBP, "image/gif"] },
    },
  },
  "google-decisions": {
    title: "Gemini Decisions",
    dialect: geminiDialect,
    endpoint: "https://generativelanguage.googleapis.com/v1beta/decisions",
    keyEnv: ["GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"],
    keyRequired: true,
    keyHeader: "x-goog-api-key",
    timeoutMs: 30_000,
    model: "gemini-decision-1",
    nameless: true,
    models: { "gemini-decision-1": listed(0.1, "https://github.com/banjtheman/decision-metrics", "2026-11-11") },
    limits: { options: 255, levels: 255, wordedNouls: true, images: {} },
  },
  clef: { ...CLOUDFLARE, title: "Cloudflare Clef", model: "clef" },
  "clef-flash": { ...CLOUDFLARE, title: "Cloudflare Clef-flash", model: "clef-flash" },
  perplexity: {
    title: "Perplexity Decisions",
    dialect: systemOneDialect,
    style: { images: "state" },
    endpoint: "https://api.perplexity.ai/v1/decisions",
    keyEnv: ["PERPLEXITY_API_KEY"],
    keyRequired: true,
    requestIdHeader: "x-request-id",
    model: "pplx-decider-v1.2",
    models: {
      "pplx-decider-v1.2": listed(0.02, PERPLEXITY_DOCS, "2026-11-08"),
      "pplx-decider-flash-v1.2": listed(0.01, PERPLEXITY_DOCS, "2026-11-08"),
      "pplx-decider-v1-27b": listed(0.04, PERPLEXITY_DOCS, "2026-10-02"),
    },
    limits: {
      questions: 128,
      options: 255,
      levels: 10,
      bodyBytes: 32 * MiB,
      images: { count: 8, types: PNG_JPEG_WEBP },
    },
  },
  meragpt: {
    title: "meraGPT",
    dialect: systemOneDialect,
    endpoint: "https://meragpt.com/v1/systemone",
    baseUrl: { env: "MERAGPT_BASE_URL", path: "/v1/systemone" },
    keyEnv: ["MERAGPT_API_KEY"],
    keyRequired: true,
    model: "decider-1",
    models: { "decider-1": MERAGPT_PRICE, "state-decider-1": MERAGPT_PRICE },
    limits: { questions: 64, options: 10, levels: 10 },
  },
  openrouter: { ...OPENROUTER, title: "OpenRouter", endpoint: "https://openrouter.ai/api/v1/systemone" },
  "openrouter-decisions": {
    ...OPENROUTER,
    title: "OpenRouter, alpha route",
    endpoint: "https://openrouter.ai/api/alpha/decisions",
  },
  vercel: {
    ...VERCEL,
    title: "Vercel AI Gateway",
    dialect: systemOneDialect,
    endpoint: "https://ai-gateway.vercel.sh/typesafe/v1/systemone",
    alias: "typesafe-ai/jev",
    discovery: "names",
  },
  "vercel-decisions": {
    ...VERCEL,
    title: "Vercel AI Gateway, OpenAI route",
    dialect: openAiDialect,
    endpoint: "https://ai-gateway.vercel.sh/v1/decisions",
    limits: { options: 255, wordedNouls: true },
  },
  databricks: {
    ...DATABRICKS,
    title: "Databricks AI Gateway",
    baseUrl: { env: "DATABRICKS_HOST", path: "/ai-gateway/typesafe/v1/systemone" },
    modelRule: "required",
  },
  "databricks-ai-decide": {
    ...DATABRICKS,
    title: "Databricks ai-decide",
    style: { needsInstructions: true, noulField: "probability" },
    baseUrl: { env: "DATABRICKS_HOST", path: "/api/2.0/ai-functions/ai-decide" },
    modelRule: "none",
    limits: { options: 255, levels: 10, wordedNouls: true },
  },
  kev: {
    title: "Kev",
    dialect: systemOneDialect,
    endpoint: "http://127.0.0.1:8009/v1/systemone",
    keyEnv: ["KEV_API_KEY"],
    requestIdHeader: "x-typesafe-request-id",
    model: "kev-latest",
    alias: "kev-latest",
    discovery: "checkpoint",
    echoesAlias: true,
    decimals: 4,
    limits: { options: 255, levels: 255, stateNesting: 32 },
  },
  strands: {
    title: "Strands Decider",
    dialect: systemOneDialect,
    style: { needsInstructions: true, textOnly: true, images: "data-urls" },
    endpoint: "http://127.0.0.1:8000/v1/systemone",
    model: "strands-decider-latest",
    limits: { options: 255, levels: 10, wordedNouls: true, contextTokens: 4096, images: {} },
  },
  laya: {
    title: "Laya",
    dialect: systemOneDialect,
    endpoint: "http://127.0.0.1:8000/v1/systemone",
    keyEnv: ["LAYA_API_KEY"],
    fixedName: "laya-rl-agent",
    echoesAlias: true,
    decimals: 4,
    limits: { questions: 64, options: 100, levels: 32, totalOptions: 512, stateCharacters: 50_000, bodyBytes: 2 * MiB },
  },
  "thx-01": {
    title: "THX-01",
    dialect: systemOneDialect,
    endpoint: "http://127.0.0.1:8095/v1/systemone",
    keyEnv: ["THX01_API_KEY"],
    limits: { contextTokens: 1024 },
  },
  ollama: {
    title: "Ollama",
    dialect: systemOneDialect,
    style: { needsInstructions: true, textOnly: true, bothSides: true, images: "base64" },
    endpoint: "http://localhost:11434/v1/systemone",
    keyEnv: ["OLLAMA_API_KEY"],
    keyRequired: true,
    keyOrigin: "https://ollama.com",
    // The first call loads the model.
    timeoutMs: 120_000,
    model: "nimble",
    models: { clef: { joint: true }, "clef-flash": { joint: true } },
    echoesAlias: true,
    limits: { questions: 64, options: 26, levels: 10, wordedNouls: true, nonEmptyState: true, images: {} },
  },
  "llama-cpp": {
    title: "llama.cpp",
    dialect: systemOneDialect,
    style: { images: "data-urls" },
    endpoint: "http://127.0.0.1:8080/v1/systemone",
    limits: { options: 255, levels: 10, images: {} },
  },
  vllm: {
    title: "vLLM",
    dialect: systemOneDialect,
    endpoint: "http://127.0.0.1:8000/v1/systemone",
    limits: { questions: 64, options: 26, levels: 10 },
  },
  systemone: {
    title: "Any System One server",
    dialect: systemOneDialect,
    requestIdHeader: "x-typesafe-request-id",
    discovery: "names",
  },
  llm: {
    ...OPENAI_ACCESS,
    title: "Any OpenAI-compatible chat endpoint",
    dialect: llmDialect,
    endpoint: "https://api.openai.com/v1/chat/completions",
    baseUrl: { env: "OPENAI_BASE_URL", path: "/chat/completions" },
    timeoutMs: 60_000,
    modelRule: "required",
    spelling: { date: /-20\d\d-\d\d-\d\d$/ },
    joint: true,
    limits: { wordedNouls: true, images: {} },
  },
} satisfies Record<string, Row>;

export type ProviderName = keyof typeof ROWS;

export const PROVIDERS = Object.fromEntries(
  Object.entries(ROWS).map(([name, row]): [string, Provider] => [name, { name, ...row }]),
) as Readonly<Record<ProviderName, Provider>>;

export function providerNamed(name: string): Provider {
  const provider = own<Provider>(PROVIDERS, name);
  if (provider) return provider;
  throw usageError(
    "provider",
    `there is no provider ${quoted(String(name))}.`,
    suggest(String(name), Object.keys(PROVIDERS)),
  );
}
