import { afterEach, expect, it } from "vitest";
import { scratch } from "../../test/scratch.js";
import { defineEngine } from "../core/define-engine.js";
import { recorder } from "./recorder.js";
import { loadApi } from "./telemetry.js";

const REGISTRY = Symbol.for("opentelemetry.js.api.1");
const engine = defineEngine({ name: "e", answer: () => ({ answers: { q: { noul: 0.9 } } }) });
const request = { state: "s", questions: { q: { type: "noul" } } };

function countingProvider() {
  const seen = [];
  const instrument = (name) => ({ add: () => seen.push(name), record() {} });
  return { seen, getMeter: () => ({ createCounter: instrument, createHistogram: instrument }) };
}

afterEach(() => delete globalThis[REGISTRY]);

it("reports providers that an older copy of the API registered, until they are named", async () => {
  const meterProvider = countingProvider();
  globalThis[REGISTRY] = { version: "1.0.0", metrics: meterProvider };
  const errors = [];
  const onError = ({ message }) => errors.push(message);
  for (const telemetry of [true, { meterProvider }]) {
    await using app = recorder(engine, { journal: scratch(), telemetry, onError });
    expect((await app.decide(request)).recorded).toBe(true);
  }
  expect(errors).toEqual([expect.stringContaining("@opentelemetry/api 1.0.0")]);
  expect(meterProvider.seen).toEqual(["decision.requests"]);
});

it("measures once the SDK has started, even if a decision came first", async () => {
  await using app = recorder(engine, { journal: scratch(), telemetry: true });
  await app.decide(request);
  const provider = countingProvider();
  loadApi().metrics.setGlobalMeterProvider(provider);
  await app.decide(request);
  expect([provider.seen, app.failures.telemetry]).toEqual([["decision.requests"], 0]);
});
