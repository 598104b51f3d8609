import { execSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "playwright-core";

export const ROOT = join(import.meta.dirname, "../..");

export function launch() {
  return chromium.launch({ executablePath: execSync("command -v chromium", { encoding: "utf8" }).trim() });
}

export const folder = mkdtempSync(join(tmpdir(), "sureline-report-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
