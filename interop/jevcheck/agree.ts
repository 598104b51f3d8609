import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { mock } from "node:test";
import { promisify } from "node:util";
import { PYTHON, workFolder } from "../../bench/support/measure.js";
import { OPTIONS, QUESTIONS, startUpstream, stateOf } from "../../bench/support/upstream.js";
import { reportError } from "../../src/cli/exit.js";
import { createProgram } from "../../src/cli/program.js";
import { listedDifference } from "./differences.js";
import { generate, type Trial } from "./generate.js";

const CONTRACTS = Number(process.argv[2] ?? 1500);
const root = workFolder();

interface Outcome {
  code: number;
  stdout: string;
  stderr: string;
}

async function jevcheck(commands: string[][]): Promise<Outcome[]> {
  const running = promisify(execFile)(PYTHON!, [join(import.meta.dirname, "peer.py")], { maxBuffer: 2 ** 28 });
  running.child.stdin!.end(JSON.stringify(commands));
  return JSON.parse((await running).stdout);
}

/** The whole command line, but in this process: a thousand start-ups would take minutes. */
async function sureline(command: string[]): Promise<Outcome> {
  const outcome = { code: 0, stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    mock.method(process[name], "write", (text: string) =>
      Boolean(Object.assign(outcome, { [name]: outcome[name] + text })),
    );
  }
  try {
    await (await createProgram(["contract"])).parseAsync(["contract", ...command], { from: "user" });
    outcome.code = Number(process.exitCode ?? 0);
  } catch (error) {
    outcome.code = reportError(error);
  }
  process.exitCode = undefined;
  mock.reset();
  return outcome;
}

function write(path: string, ...documents: unknown[]): string {
  writeFileSync(path, documents.map((document) => `${JSON.stringify(document)}\n`).join("\n"));
  return path;
}

function commandOf({ contract, baseline, candidate, mode, model, flags, jsonl }: Trial, folder: string): string[] {
  mkdirSync(folder);
  const { cases, ...header } = contract;
  const path = jsonl
    ? write(join(folder, "contract.jsonl"), { _meta: true, ...header }, ...cases)
    : write(join(folder, "contract.json"), contract);
  const [before, after] = [write(join(folder, "before.json"), baseline), write(join(folder, "after.json"), candidate)];
  const rest = {
    eval: ["--candidate-model", model, "--answers", after],
    compare: ["--from", before, "--to", model, "--answers", after],
    record: ["--answers", before, "--out", join(folder, "recorded.json")],
  }[mode];
  return [mode, path, ...rest, ...flags];
}

const body = ({ stdout }: Outcome) => stdout.replace(/^(jevcheck|sureline contract) /, "");

function changesIn({ stdout }: Outcome): Map<string, string> {
  const lines = [...stdout.matchAll(/^(.+ \S+): (.* {2}\[\w+\])$/gm)];
  return new Map(lines.map(([, field, change]) => [field!, change!]));
}

/** How the two outcomes relate. Throws where no listed difference explains it. */
function relation(trial: Trial, theirs: Outcome, ours: Outcome): string {
  if (theirs.code === ours.code && body(theirs) === body(ours)) return `same report, exit ${ours.code}`;
  assert(theirs.code < 2 && ours.code < 2, "only one of them refused it");
  assert.equal(body(ours).split("\n\n")[0], body(theirs).split("\n\n")[0]);
  const [a, b] = [changesIn(theirs), changesIn(ours)];
  const differing = [...new Set([...a.keys(), ...b.keys()])].filter((field) => a.get(field) !== b.get(field));
  const reasons = differing.map((field) => {
    const cut = field.lastIndexOf(" ");
    const reason = listedDifference(trial, field.slice(0, cut), field.slice(cut + 1), a.get(field), b.get(field));
    return reason ?? assert.fail(`${field} differs`);
  });
  assert.equal(ours.code, Number([...b.values()].some((line) => !line.endsWith("[fixed]"))));
  return `listed: ${reasons[0] ?? assert.fail("the counts differ")}`;
}

const trials = Array.from({ length: CONTRACTS }, (_, seed) => generate(seed));
const commands = trials.map((trial, seed) => commandOf(trial, join(root, String(seed))));
const peerOutcomes = await jevcheck(commands);
const tally: Record<string, number> = {};
const rereadings: { command: string[]; expected: Outcome }[] = [];
for (const [seed, trial] of trials.entries()) {
  const [command, theirs] = [commands[seed]!, peerOutcomes[seed]!];
  const [, contract, , original, , recorded] = command as [string, ...string[]];
  const reading = (answers: string) => ["eval", contract!, "--candidate-model", "jev-1.13", "--answers", answers];
  const recordedWell = trial.mode === "record" && theirs.code === 0 && trial.flags.length === 0;
  if (recordedWell) assert.deepEqual(await sureline(reading(recorded!)), await sureline(reading(original!)));
  const ours = await sureline(command);
  if (recordedWell)
    rereadings.push(...[original!, recorded!].map((file) => ({ command: reading(file), expected: ours })));
  try {
    const name = relation(trial, theirs, ours);
    tally[name] = (tally[name] ?? 0) + 1;
  } catch (error) {
    console.error(`seed ${seed}`, JSON.stringify(trial), theirs, ours);
    throw error;
  }
}
const reread = await jevcheck(rereadings.map(({ command }) => command));
for (let at = 0; at < reread.length; at += 2) assert.deepEqual(reread[at + 1], reread[at]);
console.table(tally);
console.log(`Each tool read ${reread.length / 2} of the other's recordings as it read their sources.`);

// Live, both find the same server through the same two variables and record the same answers.
const upstream = await startUpstream();
try {
  Object.assign(process.env, { TYPESAFE_API_KEY: "loopback-only", TYPESAFE_BASE_URL: upstream.origin });
  const cases = OPTIONS.map((choice, n) => ({
    id: `c${n}`,
    state: stateOf(n),
    questions: QUESTIONS,
    expect: { desk: { choice } },
  }));
  const contract = write(join(root, "live.json"), { baseline_model: "jev-1.14.0", cases });
  const live = (out: string) => [
    ["eval", contract, "--candidate-model", "jev-1.14.0"],
    ["eval", contract, "--candidate-model", "jev-1.15.0"],
    ["compare", contract, "--from-model", "jev-1.14.0", "--to", "jev-1.14.0"],
    ["record", contract, "--out", out],
  ];
  const out = join(root, "live-recorded.json");
  const recording = () =>
    JSON.parse(readFileSync(out, "utf8"), (key, value) => (key === "sureline" ? undefined : value));
  const theirs = await jevcheck(live(out));
  const theirRecording = recording();
  assert.deepEqual(
    theirs.map(({ code }) => code),
    [1, 2, 0, 0],
  );
  for (const [at, command] of live(out).entries()) {
    const ours = await sureline(command);
    assert.deepEqual([ours.code, body(ours)], [theirs[at]!.code, body(theirs[at]!)]);
  }
  assert.deepEqual(recording(), theirRecording);
  console.log("Over HTTP, both gave the same reports and recorded the same answers.");
} finally {
  upstream.stop();
}
