#!/usr/bin/env node
import { reportError } from "./exit.js";
import { createProgram } from "./program.js";

// A reader that has seen enough, such as `head`, is no reason to fail.
process.stdout.on("error", () => {});

try {
  await (await createProgram(process.argv.slice(2))).parseAsync();
} catch (error) {
  process.exitCode = reportError(error);
}
