import { createRequire } from "node:module";
import { join } from "node:path";
import { SurelineError, systemCode, usageError } from "../../core/errors.js";
import { quoted } from "../../core/nearest.js";

export type Pooling = "mean" | "cls";

/** The part of a Transformers.js feature-extraction pipeline that is used here. */
export interface Pipeline {
  (texts: string[], options: { pooling: Pooling; normalize: true }): Promise<{ data: Float32Array }>;
  readonly tokenizer: { readonly model_max_length: number; encode(text: string): readonly number[] };
  dispose(): Promise<void>;
}

interface Library {
  pipeline(task: "feature-extraction", model: string, options: { dtype: "fp32" }): Promise<Pipeline>;
}

// Typed as any string, so that the compiler does not look for an optional package.
const PACKAGE: string = "@huggingface/transformers";

export async function loadPipeline(model: string): Promise<Pipeline> {
  const library = await loadLibrary();
  try {
    // Quantised models scale each batch as a whole, so a text's vector would depend on the texts beside it.
    return await library.pipeline("feature-extraction", model, { dtype: "fp32" });
  } catch (cause) {
    const text = {
      place: `embedding model ${quoted(model)}`,
      problem: "it could not be loaded.",
      remedy:
        "Name a Hugging Face model or a folder that has onnx/model.onnx. The first use of a name needs the network.",
    };
    throw new SurelineError("service", text, { cause });
  }
}

async function loadLibrary(): Promise<Library> {
  try {
    return await import(PACKAGE);
  } catch (error) {
    if (systemCode(error) !== "ERR_MODULE_NOT_FOUND") throw unusable(error);
  }
  // A linked or global Sureline lies outside the project that holds the package.
  try {
    return createRequire(join(process.cwd(), "package.json"))(PACKAGE);
  } catch (error) {
    if (systemCode(error) !== "MODULE_NOT_FOUND") throw unusable(error);
    throw usageError("embedding", `it needs ${PACKAGE}, which is not installed.`, `Run: npm install ${PACKAGE}`);
  }
}

function unusable(cause: unknown): SurelineError {
  const problem = `${PACKAGE} is installed but does not load (${systemCode(cause) ?? "unknown error"}).`;
  const remedy = `Install it again on this machine: npm install ${PACKAGE}`;
  return new SurelineError("usage", { place: "embedding", problem, remedy }, { cause });
}
