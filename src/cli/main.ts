#!/usr/bin/env node
import { fileError, systemCode } from "../core/errors.js";
import { reportError } from "./exit.js";
import { createProgram } from "./program.js";

process.stdout.on("error", (error) => {
  // A reader that has seen enough, such as `head`, is no reason to fail.
  if (systemCode(error) === "EPIPE") return;
  const status = reportError(fileError("standard output", error));
  process.once("exit", () => {
    process.exitCode = status;
  });
});

try {
  await (await createProgram(process.argv.slice(2))).parseAsync();
} catch (error) {
  process.exitCode = reportError(error);
}
