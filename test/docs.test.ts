import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { scratch } from "./scratch.js";

// A page's code blocks are taken in order, in one folder. After the language, `file=NAME` saves a block, `no-run`
// only type-checks it, and `exit=N` expects that status. Other sh and ts blocks must succeed.

const root = join(import.meta.dirname, "..");
const tools = join(root, "node_modules/.bin");
const pages = [
  "README.md",
  ...readdirSync(join(root, "docs")).map((name) => `docs/${name}`),
  ...readdirSync(join(root, "examples")).map((name) => `examples/${name}/README.md`),
].filter((page) => page.endsWith(".md") && existsSync(join(root, page)));

function blocksOf(text) {
  return [...text.matchAll(/^```(\w+)(.*)\n([\s\S]*?)^```$/gm)].map(([, language, info, code], position) => ({
    language,
    code,
    position,
    saveAs: /\bfile=(\S+)/.exec(info)?.[1],
    runs: !/\bno-run\b|\bfile=/.test(info) && ["sh", "ts"].includes(language),
    status: Number(/\bexit=(\d+)/.exec(info)?.[1] ?? 0),
  }));
}

function userProject() {
  const folder = scratch({
    "package.json": '{"type":"module"}',
    "bin/.keep": "",
    "node_modules/.keep": "",
  });
  for (const name of ["zod", "vitest", "@types", "@opentelemetry"]) {
    symlinkSync(join(root, "node_modules", name), join(folder, "node_modules", name));
  }
  symlinkSync(root, join(folder, "node_modules/sureline"));
  writeFileSync(join(folder, "bin/sureline"), `#!/bin/sh\nexec node "${root}/dist/cli/main.js" "$@"\n`, {
    mode: 0o755,
  });
  cpSync(join(root, "examples"), join(folder, "examples"), { recursive: true });
  return folder;
}

function run(folder, command, args) {
  const env = { PATH: `${folder}/bin:${tools}:${process.env.PATH}`, HOME: folder };
  return new Promise((resolve) => {
    execFile(command, args, { cwd: folder, env }, (error, stdout, stderr) => {
      resolve({ status: error?.code ?? 0, output: stdout + stderr });
    });
  });
}

describe.each(pages)("%s", (page) => {
  const text = readFileSync(join(root, page), "utf8");
  const blocks = blocksOf(text);

  it.runIf(blocks.some(({ runs, language }) => runs || language === "ts"))("has examples that work", async () => {
    const folder = userProject();
    const sources = [];
    for (const { language, code, position, saveAs, runs, status } of blocks) {
      const name = saveAs ?? `block-${position}.${language}`;
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), code);
      if (language === "ts") sources.push(name);
      if (!runs) continue;
      const result = await (language === "sh" ? run(folder, "bash", ["-e", name]) : run(folder, "tsx", [name]));
      expect(result.status, `${code}\n${result.output}`).toBe(status);
    }
    if (sources.length === 0) return;
    const flags =
      "--noEmit --strict --skipLibCheck --module nodenext --moduleDetection force --target esnext --types node";
    const checked = await run(folder, "tsc", [...flags.split(" "), ...sources]);
    expect(checked.status, checked.output).toBe(0);
  });

  it("links only to files that exist", () => {
    const targets = [...text.matchAll(/\]\((?!\w+:|#)([^)#\s]+)/g)].map(([, target]) => target);
    expect(targets.filter((target) => !existsSync(join(root, dirname(page), target)))).toEqual([]);
  });
});
