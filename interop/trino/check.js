import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, openSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Trino } from "trino-client";
import { defineEngine, openJournal, recorder, summarize } from "../../dist/index.js";

const CLI = join(import.meta.dirname, "../../dist/cli/main.js");
const HOME = join(process.env.TRINO_PREFIX, "opt/trino-server");
const TABLE = "hive.sureline.events";
const cwd = mkdtempSync(join(tmpdir(), "sureline-"));
const JOURNALS = ["demo.jsonl", "app", "desk"].map((name) => join(cwd, name));
const sureline = (...args) =>
  JSON.parse(execFileSync(process.execPath, [CLI, ...args, "--json"], { cwd, stdio: "pipe" }));
let server;
let url;

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  probe.close();
  return port;
}

function startTrino(port) {
  for (const folder of ["etc/catalog", "plugin", "metastore"]) mkdirSync(join(cwd, folder), { recursive: true });
  symlinkSync(join(HOME, "plugin/hive"), join(cwd, "plugin/hive"));
  const write = (name, ...lines) => writeFileSync(join(cwd, "etc", name), lines.join("\n"));
  write(
    "config.properties",
    "coordinator=true",
    "node.environment=test",
    "node.bind-ip=127.0.0.1",
    "node.internal-address=127.0.0.1",
    `http-server.http.port=${port}`,
    "http-server.log.enabled=false",
    `discovery.uri=${url}`,
    "task.concurrency=1",
    "optimizer.join-reordering-strategy=NONE",
    "query.max-hash-partition-count=1",
    "query.min-hash-partition-count=1",
  );
  write(
    "catalog/hive.properties",
    "connector.name=hive",
    "hive.metastore=file",
    `hive.metastore.catalog.dir=file://${cwd}/metastore`,
    "hive.security=allow-all",
  );
  const options = [
    // Starting up is most of the work, so the JVM is told to optimise and to check as little as it can.
    "-Xmx2G",
    "-Xmn512M",
    "-XX:+UseSerialGC",
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:-BytecodeVerificationRemote",
    "-XX:TieredStopAtLevel=1",
    "-Djdk.attach.allowAttachSelf=true",
    "-Dconfig=etc/config.properties",
  ];
  const log = openSync(join(cwd, "trino.log"), "w");
  return spawn("java", [...options, "-cp", `${HOME}/lib/*`, "io.trino.server.TrinoServer"], {
    cwd,
    stdio: ["ignore", log, log],
  });
}

async function execute(sql) {
  const pages = await Trino.create({ server: url, extraHeaders: { "X-Trino-User": "test" } }).query(sql);
  for (let page = await pages.next(); !page.done; page = await pages.next()) assert.ifError(page.value.error?.message);
}

/** Two questions, a shadow, a repeated action, a corrected label and a stray one, from two more machines. */
async function writeAwkwardJournals() {
  const answer = ({ state }) => ({
    model: "m'1",
    answers: { "it's": { noul: state.n % 3 ? 0.9 : 0.2 }, level: { value: 1 } },
  });
  const questions = { "it's": { type: "noul" }, level: { type: "score", criteria: ["low", "high"] } };
  const shadow = defineEngine({ name: "second", answer });
  const app = recorder(defineEngine({ name: 'a "b"', answer }), { journal: join(cwd, "app"), shadow });
  const desk = openJournal({ journal: join(cwd, "desk") });
  for (let n = 0; n < 30; n++) {
    const { id } = await app.decide({ state: { n }, questions }, { phase: n % 2 ? "é" : "10", deadlineMs: 0.001 });
    await sleep(2);
    desk.action(id, "unknown");
    desk.action(id, "applied");
    desk.label(id, false, { question: "it's" });
    desk.label(id, true, { question: "it's" });
    if (n % 5 === 0) desk.label(id, 7, { question: "level", acceptable: n % 10 ? [] : [1] });
  }
  desk.label("nobody", "x");
  desk.label("nobody", "x", { source: "self" });
  await Promise.all([app.close(), desk.close()]);
}

before(async () => {
  const port = await freePort();
  url = `http://127.0.0.1:${port}`;
  server = startTrino(port);
  sureline("demo", "--output", "demo.jsonl");
  await writeAwkwardJournals();
  sureline("export", ...JOURNALS, "--format", "parquet", "--output", "events");

  const ready = () =>
    fetch(`${url}/v1/info`)
      .then((reply) => reply.json())
      .then(
        ({ starting }) => !starting,
        () => false,
      );
  for (let waited = 0; !(await ready()); waited++) {
    assert.ok(server.exitCode === null && waited < 600, readFileSync(join(cwd, "trino.log"), "utf8").slice(-3000));
    await sleep(250);
  }
  const statements = readFileSync(join(cwd, "events/_table.sql"), "utf8").replace(
    "s3://BUCKET/FOLDER",
    `file://${cwd}/events`,
  );
  for (const statement of statements.split(";").slice(0, -1)) await execute(statement);

  // Trino says that it has started some seconds before it lists itself as a node that can scan a table.
  for (let waited = 0; ; waited++) {
    try {
      return await execute(`SELECT count(event) FROM ${TABLE}`);
    } catch (error) {
      if (!/no (worker )?nodes available/i.test(error.message) || waited >= 120) throw error;
    }
    await sleep(250);
  }
});

after(async () => {
  if (server.kill("SIGKILL")) await once(server, "exit");
  rmSync(cwd, { recursive: true });
});

/** Journals are listed in the order read and tables in the order written, and warnings name their source. */
function comparable({ entries, runs, warnings }) {
  return {
    entries: entries.toSorted((a, b) => a.backend.localeCompare(b.backend)),
    runs: runs.toSorted((a, b) => a.run_id.localeCompare(b.run_id)),
    warnings: warnings.map((warning) => warning.replace(/ that .*/, "")),
  };
}

for (const period of [{}, { every: "1h", since: new Date(Date.now() - 7_200_000).toISOString() }]) {
  const flags = Object.entries(period).flatMap(([name, value]) => [`--${name}`, value]);
  test(`Trino and DuckDB agree ${flags.length > 0 ? "on windows" : "on the whole"}`, async () => {
    const local = comparable(await summarize({ paths: JOURNALS, ...period }));
    assert.deepEqual(
      local.entries.map(({ backend }) => backend),
      ['a "b"', "demo", "second"],
    );
    assert.equal(local.entries[0].questions["it's"].accuracy, 20 / 30);
    assert.deepEqual(comparable(sureline("summary", "--trino", url, "--table", TABLE, ...flags)), local);
  });
}

test("a missing table is the user's error", () => {
  const { status, stderr } = spawnSync(process.execPath, [CLI, "summary", "--trino", url, "--table", `${TABLE}s`]);
  assert.equal(status, 2);
  assert.match(String(stderr), /TABLE_NOT_FOUND/);
});
