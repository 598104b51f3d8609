import assert from "node:assert/strict";
import { execSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, type TestContext } from "node:test";
import { chromium, type Page } from "playwright-core";

const CLI = join(import.meta.dirname, "../../dist/cli/main.js");
const DESK = { width: 1100, height: 800 };

const browser = await chromium.launch({ executablePath: execSync("command -v chromium", { encoding: "utf8" }).trim() });
after(() => browser.close());

export function workFolder(test: TestContext): string {
  const folder = mkdtempSync(join(tmpdir(), "sureline-viewer-"));
  test.after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export const sureline = (cwd: string, ...args: string[]) =>
  spawnSync(process.execPath, [CLI, ...args], { cwd, encoding: "utf8" });

/** Starts the command and opens its page. The test fails on a console message, a script error or a foreign request. */
export async function view(test: TestContext, cwd: string, ...args: string[]) {
  const child = spawn(process.execPath, [CLI, "view", ...args, "--port", "0"], { cwd });
  const problems: string[] = [];
  test.after(() => {
    child.kill();
    assert.deepEqual(problems, []);
  });
  const [printed] = await Promise.race([once(child.stdout, "data"), once(child, "exit")]);
  const url = String(printed).trim();
  const page = await browser.newPage({ viewport: DESK });
  page.on("console", (message) => problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("request", (request) => request.url().startsWith(url) || problems.push(request.url()));
  await page.goto(url);
  return { page, url };
}

/** Does something that leads to another page, and waits for it. */
export async function turn(page: Page, act: () => Promise<unknown>): Promise<void> {
  await Promise.all([page.waitForEvent("load"), act()]);
}

/** Checks that a screen fits a phone, and saves its pictures if they are wanted. */
export async function look(page: Page, name: string): Promise<void> {
  const folder = process.env.SURELINE_PICTURES;
  const save = (kind: string) =>
    folder && page.screenshot({ path: join(folder, `${name}-${kind}.png`), fullPage: !name.includes("list") });
  await save("light");
  await page.emulateMedia({ colorScheme: "dark" });
  await save("dark");
  await page.emulateMedia({ colorScheme: "light" });
  await page.setViewportSize({ width: 375, height: 740 });
  await save("phone");
  assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 375, `${name} is wider than a phone`);
  await page.setViewportSize(DESK);
}
