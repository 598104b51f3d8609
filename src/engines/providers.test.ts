import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, it, vi } from "vitest";
import { scratch } from "../../test/scratch.js";
import { serve } from "../../test/server.js";
import { closing, vendorReply } from "../../test/vendors.js";
import { discoverModels, provider } from "./index.js";
import { PROVIDERS } from "./providers.js";

afterEach(() => {
  vi.unstubAllEnvs();
  vi.useRealTimers();
});

const late = { type: "noul", instructions: "Late?" };
const request = { state: "A parcel is late.", questions: { late } };
const choice = (count) => ({ type: "choice", criteria: Array.from({ length: count }, (_, at) => `o${at}`) });
const image = { mediaType: "image/png", base64: "AAAA" };

async function served(name, options = {}, handle = vendorReply) {
  const server = await serve(handle);
  const model = PROVIDERS[name].modelRule === "required" ? "m" : undefined;
  return { ...server, engine: closing(provider(name, { endpoint: server.endpoint, model, retries: 0, ...options })) };
}

/** Stands in for the network, so that a preset's own address can be seen and never reached. */
function capturingFetch() {
  const sent = [];
  const fetch = async (url, { headers }) => {
    sent.push({ url: String(url), headers });
    return Response.json({});
  };
  return { sent, fetch };
}

describe("keys", () => {
  it.each([
    ["jev", "JEV_KEY", "https://api.typesafe.ai/v1/systemone"],
    ["openai-decisions", "OPENAI_API_KEY", "https://api.openai.com/v1/decisions"],
    ["llm", "OPENAI_API_KEY", "https://api.openai.com/v1/chat/completions"],
    ["google-decisions", "GEMINI_API_KEY", "https://generativelanguage.googleapis.com/v1beta/decisions"],
    ["clef", "CLOUDFLARE_API_TOKEN", "https://api.cloudflare.com/client/v4/accounts/a1/ai/run/@cf/cloudflare/m"],
    ["perplexity", "PERPLEXITY_API_KEY", "https://api.perplexity.ai/v1/decisions"],
    ["meragpt", "MERAGPT_API_KEY", "https://meragpt.com/v1/systemone"],
    ["openrouter", "OPENROUTER_API_KEY", "https://openrouter.ai/api/v1/systemone"],
    ["vercel", "AI_GATEWAY_API_KEY", "https://ai-gateway.vercel.sh/typesafe/v1/systemone"],
    ["databricks", "DATABRICKS_TOKEN", "https://work.test/ai-gateway/typesafe/v1/systemone"],
  ])("%s needs %s, and sends it to %s alone", async (name, variable, url) => {
    const { keyEnv, baseUrl } = PROVIDERS[name];
    for (const one of [...keyEnv, baseUrl?.env ?? variable]) vi.stubEnv(one, " ");
    vi.stubEnv("CLOUDFLARE_ACCOUNT_ID", "a1");
    vi.stubEnv("DATABRICKS_HOST", "work.test/");
    const { sent, fetch } = capturingFetch();
    await expect(provider(name, { model: "m", fetch }).ready()).rejects.toThrow(
      `engine ${name}: ${keyEnv[0]} is not set.`,
    );

    vi.stubEnv(variable, "secret");
    await provider(name, { model: "m", fetch }).decide(request);
    await provider(name, { model: "m", fetch, endpoint: url.replace(/(?<=\/\/[^/]+)\//, ".test/") }).decide(request);
    const credential =
      name === "google-decisions" ? { "x-goog-api-key": "secret" } : { authorization: "Bearer secret" };
    expect(sent[0]).toMatchObject({ url, headers: credential });
    expect(JSON.stringify(sent[1])).not.toMatch("secret");
  });

  it("keeps Ollama's key for ollama.com", async () => {
    vi.stubEnv("OLLAMA_API_KEY", "secret");
    const { sent, fetch } = capturingFetch();
    await provider("ollama", { fetch }).decide(request);
    await provider("ollama", { fetch, endpoint: "https://ollama.com/v1/systemone" }).decide(request);
    expect(sent.map(({ headers }) => headers.authorization)).toEqual([undefined, "Bearer secret"]);
  });

  it("sends a named variable anywhere, but never in the clear", async () => {
    vi.stubEnv("MINE", "secret");
    const { sent, fetch } = capturingFetch();
    const at = (endpoint) =>
      provider("openai-decisions", { fetch, endpoint, apiKeyEnv: "MINE", apiKeyHeader: "api-key" });
    await at("https://azure.test/openai/v1/decisions").decide(request);
    expect((await at("http://azure.test/v1").decide(request)).answers.late.message).toMatch("unencrypted");
    expect(sent).toMatchObject([{ headers: { "api-key": "secret" } }]);
  });

  it("does not repeat a key that was given as a variable's name", async () => {
    expect(() => provider("jev", { apiKeyEnv: "sk-secret" })).toThrow(/^(?!.*secret).*not a variable's name/);
    for (const apiKeyEnv of ["ts_live_9f8a", "AB12CD34EF56AB12CD34"]) {
      const { answers } = await provider("jev", { apiKeyEnv }).decide(request);
      expect(answers.late.message).toMatch("the variable named in `api_key_env` is not set");
    }
    await expect(provider("jev", { apiKeyEnv: "MY_JEV_KEY_2" }).ready()).rejects.toThrow("MY_JEV_KEY_2 is not set");
  });

  it("refuses an option that it would ignore, such as an address that was meant to replace the vendor's", () => {
    expect(() => provider("llm", { model: "m", baseURL: "http://127.0.0.1:1" })).toThrow('"baseURL" is not an option');
    expect(() => provider("jev", { price: { inputPerMillionUsd: 1 } })).toThrow("outputPerMillionUsd");
    expect(() => provider("jev", { decimals: 0 })).toThrow("from 1 to 6");
  });

  it("says why a vendor's key was not sent to another endpoint", async () => {
    const { engine } = await served("jev", {}, (_, response) => response.writeHead(401).end());
    expect((await engine.decide(request)).answers.late.message).toMatch(/TYPESAFE_API_KEY goes only.*api_key_env/);
  });
});

describe("requests", () => {
  it.each(Object.keys(PROVIDERS))("previews exactly what %s is sent", async (name) => {
    const { engine, requests, origin } = await served(name);
    const images = PROVIDERS[name].limits?.images && [image];
    const full = { state: { a: "é" }, images, questions: { late, big: choice(300), one: choice(1), two: choice(2) } };
    await engine.decide(full);
    expect(engine.preview(full)).toEqual({ url: origin + requests[0].path, body: requests[0].text });
  });

  it.each([
    ["clef", { images: ["data:image/png;base64,AAAA"] }],
    ["ollama", { images: ["AAAA"] }],
    ["perplexity", { state: [request.state, { type: "image_url", image_url: { url: "data:image/png;base64,AAAA" } }] }],
    ["google-decisions", { input: [{ text: request.state }, { type: "image", mime_type: "image/png", data: "AAAA" }] }],
  ])("gives %s an image in its own way", async (name, expected) => {
    const { engine, requests } = await served(name);
    await engine.decide({ ...request, images: [image] });
    expect(requests[0].body).toMatchObject(expected);
  });

  it("gives Jev an image as an asset that the state names, with the header only then", async () => {
    const { engine, requests } = await served("jev");
    await engine.decide({ ...request, images: [image] });
    await engine.decide(request);
    const { state, assets } = requests[0].body;
    expect(assets).toEqual({ [state[1]]: { type: "image", format: "png", data_base64: "AAAA" } });
    expect(requests.map(({ headers }) => headers["typesafe-danger-zone-images"])).toEqual(["true", undefined]);
  });

  it("rewords for Ollama, which wants text, instructions and both sides", async () => {
    const { engine, requests } = await served("ollama");
    const questions = {
      a: { type: "noul", criteria: { true: "Late" } },
      b: { type: "score", criteria: ["low", { what: "high" }] },
    };
    await engine.decide({ state: "s", questions });
    expect(requests[0].body.questions).toEqual({
      a: { type: "noul", instructions: "Decide by the criteria.", criteria: { true: "Late", false: "Otherwise." } },
      b: { type: "score", instructions: "Choose the level that fits best.", criteria: ["low", '{"what":"high"}'] },
    });
  });
});

describe("limits", () => {
  const many = (count, question) => Object.fromEntries(Array.from({ length: count }, (_, at) => [`q${at}`, question]));

  it.each([
    ["meragpt", { questions: { q: choice(11) } }, "unsupported_option_count"],
    ["laya", { questions: many(6, choice(100)) }, "unsupported_option_count"],
    ["clef", { questions: many(65, late) }, "unsupported_question_count"],
    ["clef", { questions: { "a b": late } }, "unsupported_question_id"],
    ["jev", { questions: { q: { type: "noul" } } }, "no_instructions"],
    ["clef-flash", { state: "word ".repeat(20_000) }, "state_would_be_cut"],
    ["thx-01", { state: "word ".repeat(1000) }, "state_would_be_cut"],
    ["laya", { state: "x".repeat(50_001) }, "too_large"],
    ["kev", { state: JSON.parse(`${"[".repeat(33)}${"]".repeat(33)}`) }, "too_large"],
    ["ollama", { state: " " }, "empty_state"],
    ["clef", { images: Array(5).fill(image) }, "images"],
    ["jev", { images: [{ ...image, mediaType: "image/webp" }] }, "images"],
    ["clef", { images: [{ ...image, base64: "A".repeat(6 * 2 ** 20) }] }, "images"],
  ])("sends %s nothing past a limit (case %#)", async (name, change, code) => {
    const { engine, requests } = await served(name);
    const { answers, calls } = await engine.decide({ ...request, ...change });
    expect(Object.values(answers)[0]).toMatchObject({ kind: "unsupported", code });
    expect([calls, requests, engine.preview({ ...request, ...change })]).toEqual([[], [], undefined]);
  });

  it("fails only the question that is past a limit, even when the others fail for another cause", async () => {
    const questions = { late, big: choice(27) };
    const { engine, requests } = await served("ollama");
    expect((await engine.decide({ state: "s", questions })).answers).toMatchObject({
      late: { ok: true },
      big: { kind: "unsupported" },
    });
    expect(Object.keys(requests[0].body.questions)).toEqual(["late"]);
    const down = await served("ollama", {}, (_, response) => response.writeHead(503).end());
    const { answers, calls } = await down.engine.decide({ state: "s", questions: { big: choice(27), late } });
    expect([answers.big.kind, answers.late.kind, calls[0].status]).toEqual([
      "unsupported",
      "unavailable",
      "unavailable",
    ]);
  });

  it.each([
    ["laya", { usage: { truncated: true } }],
    ["kev", { truncated: true }],
    ["strands", { usage: { input_tokens: 4096 } }],
  ])("flags a state that %s has cut", async (name, mark) => {
    const { engine } = await served(name, {}, (got) => ({ ...vendorReply(got), ...mark }));
    expect((await engine.decide(request)).answers.late.truncated).toBe(true);
  });
});

describe("cost", () => {
  it.each([
    ["perplexity", { model: "pplx-decider-flash-v1.2" }, {}, 1e-6],
    ["perplexity", { model: "pplx-decider-v1.3" }, {}, null],
    ["google-decisions", {}, {}, 10e-6],
    ["jev", { model: "jev-latest" }, { model: "jev-1.14.0" }, 4.2e-6],
    ["jev", { model: "jev-latest" }, { model: "jev-1.16.0" }, null],
    ["openrouter", {}, { usage: { cost: 0.002 } }, 0.002],
    ["vercel", {}, { provider_metadata: { gateway: { cost: "0.003" } } }, 0.003],
    ["vercel", {}, { provider_metadata: { gateway: { cost: "" } } }, null],
    ["kev", {}, {}, null],
  ])("of %s %j with %j is %s", async (name, options, more, usd) => {
    const { engine } = await served(name, options, (got) => ({ ...vendorReply(got), ...more }));
    expect((await engine.decide(request)).costUsd).toEqual(usd && expect.closeTo(usd, 12));
  });
});

describe("checkpoints", () => {
  it("takes Laya's from its routing", async () => {
    const { engine } = await served("laya", {}, (got) => ({ ...vendorReply(got), routing: { model: "multilingual" } }));
    expect((await engine.decide(request)).answers.late.checkpoint).toBe("multilingual");
  });

  it("asks Kev once, and again after what may have been a restart", async () => {
    let run = "runs/a";
    let isUp = true;
    const { engine, requests } = await served("kev", {}, (got, response) => {
      if (!isUp) return response.writeHead(503).end();
      return got.method === "GET"
        ? { models: [{ name: "kev-latest", run, release_date: "2026-10-01" }] }
        : vendorReply(got);
    });
    const checkpoint = async () => (await engine.decide(request)).answers.late.checkpoint;
    expect(await Promise.all([checkpoint(), checkpoint()])).toEqual(Array(2).fill("runs/a@2026-10-01"));
    expect(requests.filter(({ path }) => path === "/v1/models")).toHaveLength(1);
    isUp = false;
    await checkpoint();
    [isUp, run] = [true, "runs/b"];
    expect(await checkpoint()).toBe("runs/b@2026-10-01");
  });

  it("does not ask when the configuration says", async () => {
    const { engine, requests } = await served("kev", { details: { checkpoint: "kev-4b" } });
    expect([(await engine.decide(request)).answers.late.checkpoint, requests.length]).toEqual(["kev-4b", 1]);
  });
});

describe("discovery", () => {
  const models = [
    { name: "jev-latest", release_date: "2026-12-01" },
    { name: "jev-1.13.0", release_date: "2026-09-01" },
    { name: "jev-1.14.0", release_date: "2026-10-14T08:00:00Z" },
  ];

  it("keeps the list for 24 hours, without the key, and outlives an outage", async () => {
    const { origin, requests, stop } = await serve(() => ({ models }));
    vi.stubEnv("TYPESAFE_BASE_URL", origin);
    vi.stubEnv("TYPESAFE_API_KEY", "secret");
    vi.useFakeTimers({ toFake: ["Date"] });
    const cacheFolder = scratch();
    const after = (hours) => {
      vi.setSystemTime(Date.now() + hours * 3_600_000);
      return discoverModels("jev", { cacheFolder });
    };
    expect(await after(0)).toMatchObject({ model: "jev-1.14.0", source: "server" });
    expect(requests).toMatchObject([
      { method: "GET", path: "/v1/models", headers: { authorization: "Bearer secret" } },
    ]);
    expect([(await after(23)).source, (await after(2)).source, requests.length]).toEqual(["cache", "server", 2]);
    const file = join(cacheFolder, readdirSync(cacheFolder)[0]);
    expect(readFileSync(file, "utf8")).not.toMatch("secret");

    stop();
    expect(await after(25)).toMatchObject({ model: "jev-1.14.0", source: "cache", problem: expect.any(String) });
    writeFileSync(file, "{torn");
    expect(await after(0)).toMatchObject({ model: "jev-latest", source: "alias" });
  });

  it("keeps the vendor's key from another endpoint", async () => {
    vi.stubEnv("TYPESAFE_API_KEY", "secret");
    const { endpoint, requests } = await serve(() => ({ models }));
    await discoverModels("jev", { endpoint, cacheFolder: scratch() });
    expect(requests[0].headers.authorization).toBeUndefined();
  });
});
