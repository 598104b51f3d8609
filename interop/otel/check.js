import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { metrics, trace } from "@opentelemetry/api";
import { OTLPLogExporter } from "@opentelemetry/exporter-logs-otlp-http";
import { OTLPMetricExporter } from "@opentelemetry/exporter-metrics-otlp-http";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { BatchLogRecordProcessor, LoggerProvider } from "@opentelemetry/sdk-logs";
import { MeterProvider, PeriodicExportingMetricReader } from "@opentelemetry/sdk-metrics";
import { BatchSpanProcessor, NodeTracerProvider } from "@opentelemetry/sdk-trace-node";
import { defineEngine, recorder } from "../../dist/index.js";

const SECRET = "my card number";
const folder = mkdtempSync(join(tmpdir(), "sureline-"));
const received = [];
const receiver = createServer(async (request, response) => {
  received.push(await json(request));
  response.setHeader("content-type", "application/json").end("{}");
});
const all = (kind, items) =>
  received
    .flatMap((body) => body[`resource${kind}`] ?? [])
    .flatMap((resource) => resource[`scope${kind}`])
    .flatMap((scope) => scope[items]);
const attributesOf = ({ attributes }) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));
const spanOf = ({ id }) =>
  all("Spans", "spans").find((span) => span.name !== "label" && attributesOf(span)["decision.id"] === id);

const engine = defineEngine({
  name: "jev",
  info: {
    provider: "typesafe",
    model: "jev-latest",
    deployment: "eu",
    price: { inputPerMillionUsd: 2, outputPerMillionUsd: 0 },
  },
  async answer({ state }) {
    await sleep(20);
    trace.getTracer("application").startSpan("POST").end();
    const probabilities = state.includes("bad") ? [0.9, 0.9] : [0.8, 0.2];
    return { model: "jev-1", inputTokens: 100, outputTokens: 5, answers: { team: { probabilities } } };
  },
});
const questions = { team: { type: "choice", criteria: ["billing", "other"] } };
const decisions = {};

before(async () => {
  await once(receiver.listen(0, "127.0.0.1"), "listening");
  const at = (path) => ({ url: `http://127.0.0.1:${receiver.address().port}/v1/${path}` });
  const loggerProvider = new LoggerProvider({
    processors: [new BatchLogRecordProcessor({ exporter: new OTLPLogExporter(at("logs")) })],
  });
  // Made before the SDK starts, as a module-level engine would be.
  const app = recorder(engine, {
    journal: join(folder, "a.jsonl"),
    phase: "routing",
    recordInputs: true,
    telemetry: { loggerProvider },
  });
  const tracerProvider = new NodeTracerProvider({
    spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter(at("traces")))],
  });
  const meterProvider = new MeterProvider({
    readers: [new PeriodicExportingMetricReader({ exporter: new OTLPMetricExporter(at("metrics")) })],
  });
  tracerProvider.register();
  metrics.setGlobalMeterProvider(meterProvider);

  await trace.getTracer("application").startActiveSpan("ticket", async (span) => {
    decisions.good = await app.decide({ state: SECRET, questions }, { deadlineMs: 1 });
    span.end();
  });
  decisions.bad = await app.decide({ state: "bad", questions });
  decisions.forced = await app.decide({ state: SECRET, questions, eligible: { team: ["other"] } });
  app.action(decisions.good, "applied");
  app.action(decisions.forced, "skipped");
  app.label(decisions.good, "other");
  await app.close();
  assert.equal(app.failures.telemetry, 0);
  await Promise.all([tracerProvider, meterProvider, loggerProvider].map((provider) => provider.shutdown()));
});

after(() => {
  receiver.close();
  receiver.closeAllConnections();
  rmSync(folder, { recursive: true });
});

test("a request is a client span, active during the call", () => {
  const spans = all("Spans", "spans");
  const span = spanOf(decisions.good);
  assert.deepEqual([span.name, span.kind], ["decide jev-latest", 3]);
  assert.equal(span.parentSpanId, spans.find(({ name }) => name === "ticket").spanId);
  assert.ok(spans.some(({ name, parentSpanId }) => name === "POST" && parentSpanId === span.spanId));
  const expected = {
    "openinference.span.kind": "DECISION",
    "gen_ai.operation.name": "decide",
    "gen_ai.provider.name": "typesafe",
    "gen_ai.request.model": "jev-latest",
    "gen_ai.response.model": "jev-1",
    "gen_ai.usage.input_tokens": 100,
    "gen_ai.usage.output_tokens": 5,
    "decision.choice": "billing",
    "decision.returned_model": "jev-1",
  };
  for (const [key, value] of Object.entries(expected)) assert.equal(attributesOf(span)[key], value, key);
});

test("a failure sets the status, and a forced decision has no span", () => {
  assert.deepEqual(spanOf(decisions.bad).status, { code: 2, message: "probability_sum" });
  assert.equal(attributesOf(spanOf(decisions.bad))["error.type"], "probability_sum");
  assert.equal(spanOf(decisions.forced), undefined);
});

test("metrics have DecisionMetrics' names, units and attributes, and no ids", () => {
  const pointsOf = (metric) => (metric.sum ?? metric.histogram).dataPoints;
  const total = (metric) => pointsOf(metric).reduce((sum, point) => sum + (point.count ?? point.asDouble), 0);
  const found = Object.fromEntries(all("Metrics", "metrics").map((metric) => [metric.name, metric]));
  assert.deepEqual(
    Object.fromEntries(Object.values(found).map((metric) => [metric.name, [metric.unit, total(metric)]])),
    {
      "decision.requests": ["1", 2],
      "decision.actions": ["1", 2],
      "decision.deadline_misses": ["1", 1],
      "decision.tokens": ["{token}", 210],
      "decision.api_cost": ["USD", 0.0004],
      "decision.duration": ["s", 2],
      "decision.observation_age": ["s", 2],
    },
  );
  const series = {
    "decision.provider": "jev",
    "decision.deployment": "eu",
    "decision.model": "jev-latest",
    "decision.phase": "routing",
  };
  const [request] = pointsOf(found["decision.requests"]);
  assert.deepEqual(attributesOf(request), { ...series, "decision.status": "ok", "decision.question_type": "choice" });
  assert.deepEqual(attributesOf(pointsOf(found["decision.actions"])[0]), { ...series, "decision.status": "applied" });
  assert.ok(!JSON.stringify(found).includes(decisions.good.id));
});

test("a label is an evaluation event in the decision's trace", () => {
  const { spanId, traceId } = spanOf(decisions.good);
  const label = all("Spans", "spans").find(({ name }) => name === "label");
  const [record] = all("Logs", "logRecords");
  assert.deepEqual([label.parentSpanId, record.spanId, record.traceId], [spanId, spanId, traceId]);
  assert.deepEqual([label.events[0].name, record.eventName], ["gen_ai.evaluation.result", "gen_ai.evaluation.result"]);
  assert.equal(attributesOf(record)["gen_ai.evaluation.score.label"], "incorrect");
});

test("state text reaches the journal that asked for it, and no exporter", () => {
  assert.ok(readFileSync(join(folder, "a.jsonl"), "utf8").includes(SECRET));
  assert.ok(!JSON.stringify(received).includes(SECRET));
});

test("the journal is written before a span ends, and a processor that throws costs no decision", async () => {
  const path = join(folder, "b.jsonl");
  let journalled;
  const onEnd = () => {
    journalled = readFileSync(path, "utf8");
    throw new Error("broken");
  };
  const tracerProvider = new NodeTracerProvider({ spanProcessors: [{ onStart() {}, onEnd }] });
  const app = recorder(engine, { journal: path, telemetry: { tracerProvider }, onError() {} });
  const { id, answers } = await app.decide({ state: "x", questions });
  await app.close();
  assert.deepEqual([answers.team.value, journalled.includes(id), app.failures.telemetry], ["billing", true, 1]);
});
