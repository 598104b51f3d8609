import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { parse, stringify } from "yaml";
import { workFolder } from "../../bench/support/measure.js";

type Inputs = Record<string, string>;

const root = join(import.meta.dirname, "../..");
// The build must not take a folder above the checkout for its own `src`.
const workspace = join(workFolder(), "src");
const checkout = join(workspace, "sureline");
const project = join(workspace, "my project");
const summary = join(workspace, "summary.md");
const action = parse(readFileSync(join(root, "action.yml"), "utf8"));

for (const path of ["action.yml", "action", "src", "build.js", "package.json", "package-lock.json", "tsconfig.json"]) {
  cpSync(join(root, path), join(checkout, path), { recursive: true });
}
cpSync(join(root, "examples/contract"), project, { recursive: true });

// Unpacking every dependency again is slow, and CI has just done it. So the real npm only plans the Action's install,
// from its flags and lock file, and the root's packages stand in for the result. The build is the Action's own.
const tools = join(workspace, "bin");
const planned = join(workspace, "install.txt");
mkdirSync(tools);
writeFileSync(
  join(tools, "npm"),
  `#!/usr/bin/env bash
PATH=\${PATH#*:}
[[ $1 == ci ]] || exec npm "$@"
npm "$@" --dry-run >"$PLANNED" && ln -s "$PACKAGES" node_modules
`,
  { mode: 0o755 },
);

/** Runs the steps in turn until one fails. A runner fills in `${{ … }}` as plain text, in a script too. */
function run(given: Inputs) {
  const inputs: Inputs = { "working-directory": "my project", contract: "contract.json", ...given };
  const fill = (text: string) =>
    text.replace(
      /\$\{\{ inputs\.([\w-]+)(?: \|\| '(.*)')? \}\}/g,
      (_, name, otherwise = "") => (inputs[name] ?? action.inputs[name].default) || otherwise,
    );
  writeFileSync(summary, "");
  // No vendor's key is passed on, so no input can cause a live call.
  const inherited = Object.entries(process.env).filter(([name]) => !/KEY|TYPESAFE|NODE_TEST/.test(name));
  let output = "";
  for (const step of action.runs.steps) {
    const own = Object.entries<string>(step.env ?? {}).map(([name, value]) => [name, fill(value)]);
    const env = {
      ...Object.fromEntries([...inherited, ...own]),
      PATH: `${tools}:${process.env.PATH}`,
      PLANNED: planned,
      PACKAGES: join(root, "node_modules"),
      // Under this, npm leaves out the compiler unless it is asked for.
      NODE_ENV: "production",
      GITHUB_ACTION_PATH: checkout,
      GITHUB_STEP_SUMMARY: summary,
    };
    const cwd = join(workspace, fill(step["working-directory"] ?? "."));
    const { status, stdout, stderr } = spawnSync("bash", ["-eo", "pipefail", "-c", fill(step.run)], { cwd, env });
    output += `${stdout}${stderr}`;
    if (status !== 0) return { status, output };
  }
  return { status: 0, output };
}

function lint(workflow: object) {
  mkdirSync(join(workspace, ".github/workflows"), { recursive: true });
  writeFileSync(join(workspace, ".github/workflows/check.yml"), stringify(workflow));
  return spawnSync("actionlint", [".github/workflows/check.yml"], { cwd: workspace, encoding: "utf8" });
}

const job = (steps: unknown[]) => ({ check: { "runs-on": "ubuntu-latest", steps } });
const CANDIDATE = { "candidate-model": "jev-1.14.0", answers: "candidate.json" };
const SAME = { to: "jev-1.13.0", answers: "baseline.json" };

test("actionlint accepts the Action, its steps and the manual's workflow", () => {
  execFileSync("git", ["init", "--quiet", workspace]);
  const using = (names: string[]) => ({
    on: "push",
    jobs: job([{ uses: "./sureline", with: Object.fromEntries(names.map((name) => [name, "x"])) }]),
  });
  const jevchecks = `contract command candidate-model to baseline-model from from-model answers out allow-unpinned
    python-version jevcheck-version working-directory`.split(/\s+/);
  // actionlint reads only an Action's inputs, so its steps are linted as a workflow's.
  const inputs = Object.fromEntries(Object.keys(action.inputs).map((name) => [name, { type: "string" }]));
  const asWorkflow = { on: { workflow_call: { inputs } }, jobs: job(action.runs.steps) };
  const documented = /```yaml.*\n(on:[^`]+)```/.exec(readFileSync(join(root, "docs/contracts.md"), "utf8"))![1]!;
  for (const workflow of [using(jevchecks), asWorkflow, parse(documented)]) {
    const { status, stdout } = lint(workflow);
    assert.equal(status, 0, stdout);
  }
  assert.match(lint(using(["contract", "misspelt"])).stdout, /"misspelt" is not defined/);
});

test("a fresh checkout installs the compiler, and builds with no install script", () => {
  const { status, output } = run(SAME);
  assert.equal(status, 0, output);
  assert.match(readFileSync(planned, "utf8"), /^add typescript /m);
  const { packages } = JSON.parse(readFileSync(join(checkout, "package-lock.json"), "utf8"));
  const scripted = Object.keys(packages).filter((path) => packages[path].hasInstallScript);
  // Only the test runners use these.
  assert.deepEqual(
    scripted.filter((path) => !/\/(esbuild|fsevents)$/.test(path)),
    [],
  );
});

test("each command gives the exit status, the summary and the files", () => {
  const passing = run(SAME);
  assert.equal(passing.status, 0, passing.output);
  assert.match(readFileSync(summary, "utf8"), /compatible/);
  assert.equal(run({ ...CANDIDATE, junit: "out/junit.xml" }).status, 1);
  assert.match(readFileSync(join(project, "out/junit.xml"), "utf8"), /<failure /);
  assert.equal(run({ command: "record", answers: "baseline.json", out: "saved.json" }).status, 0);
  assert.equal(run({ command: "compare", from: "saved.json", ...SAME }).status, 0);
  assert.equal(run({ command: "compare", from: "saved.json", ...CANDIDATE, to: "jev-1.14.0" }).status, 1);
  assert.equal(run({ ...SAME, to: "jev-latest", "allow-unpinned": "YES" }).status, 0);
  assert.equal(run({ ...SAME, to: "jev-latest", "allow-unpinned": "no" }).status, 2);
});

test("conflicting and missing inputs are refused", () => {
  const refusals: [Inputs, RegExp][] = [
    [{ ...CANDIDATE, to: "jev-1.15.0" }, /disagree/],
    [{ ...CANDIDATE, command: "compare" }, /needs a baseline/],
    [{ ...CANDIDATE, command: "compare", from: "baseline.json", "from-model": "jev-1.13.0" }, /one of them/],
    [{ ...CANDIDATE, from: "baseline.json" }, /only for compare/],
    [{ ...CANDIDATE, out: "saved.json" }, /only for record/],
    [{ ...CANDIDATE, contract: "" }, /contract is missing/],
    [{ ...CANDIDATE, command: "bench" }, /command is unknown/],
    [{ command: "record" }, /needs the input out/],
    [{ answers: "candidate.json" }, /needs the input candidate-model/],
  ];
  for (const [inputs, message] of refusals) {
    const { status, output } = run(inputs);
    assert.equal(status, 2, output);
    assert.match(output, message);
  }
});

test("an input is never code or a flag", () => {
  const hostile = `--help x"; touch marker; echo "$(touch marker)' \`touch marker\` *\n::error::x`;
  for (const name of Object.keys(action.inputs).filter((input) => input !== "working-directory")) {
    const { output } = run({ ...SAME, [name]: hostile });
    assert(!existsSync(join(project, "marker")), name);
    assert.doesNotMatch(output, /Usage:/, name);
    assert.doesNotMatch(output.replace(/^::stop-commands::(.+)\n[\s\S]*^::\1::$/m, ""), /^::/m, name);
  }
  const awkward = "-a $(b) 'c'.json";
  cpSync(join(project, "contract.json"), join(project, awkward));
  const { status, output } = run({ ...SAME, contract: awkward });
  assert.equal(status, 0);
  assert.match(output, /^::stop-commands::(.+)\n[\s\S]+compatible\n::\1::\n$/);
});
