import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { type Engine, wrapEngine } from "../core/engine.js";
import { fileError, inputError, SurelineError, systemCode, usageError } from "../core/errors.js";
import { hashOf } from "../core/identity.js";
import { fromAiSdk, isAiSdkModel } from "../engines/adapters/from-ai-sdk.js";
import { fields } from "../engines/dialects/dialect.js";
import { adopted } from "../engines/wrappers/checked.js";
import type { BuildContext } from "./builders.js";
import type { EngineSettings } from "./engine-settings.js";
import { inFolder } from "./settings.js";

/** The user's own engine: a module's default export, or what that export returns if it is a function. */
export async function moduleEngine(name: string, settings: EngineSettings, context: BuildContext): Promise<Engine> {
  const { model, options } = settings;
  if (settings.path === undefined) {
    throw usageError(`engine ${name}`, "it has no `path`.", "Name the module that exports your engine.");
  }
  const path = inFolder(context.suite.folder, settings.path);
  const source = await readFile(path, "utf8").catch((error) => Promise.reject(fileError(path, error)));
  const content = hashOf(source);
  let exported: unknown;
  let made: unknown;
  try {
    // Node would otherwise give a long-lived process the module as it was before an edit.
    exported = (await import(`${pathToFileURL(resolve(path))}?content=${content}`)).default;
    made = typeof exported === "function" ? await exported({ name, model, options: options ?? {} }) : exported;
  } catch (error) {
    throw loadError(path, error);
  }
  if (typeof exported !== "function" && (model !== undefined || options !== undefined)) {
    const remedy = "Export a function of `{ name, model, options }` that returns the engine.";
    throw usageError(
      `engine ${name}`,
      `${path} exports no function, so \`model\` and \`options\` would be ignored.`,
      remedy,
    );
  }
  const own = (isAiSdkModel(made) ? fromAiSdk(made, { name }) : made) as Engine;
  if (typeof fields(own).decide !== "function") {
    const remedy = "Export `fromFunction(…)`, any other engine, or a function that returns one.";
    throw inputError(path, "its default export is not an engine.", remedy);
  }
  const info = {
    provider: "module",
    model,
    ...own.info,
    version: hashOf([content, model, options, own.info?.version]),
  };
  return adopted({ ...wrapEngine(own, (request, given) => own.decide(request, given)), name, info }, context.rate);
}

/** What the module's own code throws may hold a key, so only Node's words on loading it are passed on. */
function loadError(path: string, error: unknown): SurelineError {
  if (error instanceof SurelineError) return error;
  const code = systemCode(error) ?? "";
  const text =
    code === "ERR_UNKNOWN_FILE_EXTENSION"
      ? {
          problem: "this version of Node cannot load it.",
          remedy: "Compile it to JavaScript, or use Node 22.18 or later.",
        }
      : code.endsWith("MODULE_NOT_FOUND")
        ? {
            problem: `${(error as Error).message.split(/ imported from |\n/)[0]}.`,
            remedy: "Install it, or correct the import.",
          }
        : {
            problem: `loading it threw ${error instanceof Error ? error.name : "a value"}.`,
            remedy: "Set SURELINE_DEBUG=1 to see where.",
          };
  return new SurelineError("input", { place: path, ...text }, { cause: error });
}
