import { hashOf } from "../../core/identity.js";
import { MiB } from "../../core/units.js";
import { loadPipeline, type Pipeline, type Pooling } from "./transformers.js";

export interface EncoderSettings {
  readonly model: string;
  readonly pooling: Pooling;
}

/** One loaded model, shared by every engine that uses it, as the folds of a benchmark do. */
interface Session {
  readonly pipeline: Promise<Pipeline>;
  /** By the hash of the text. */
  readonly remembered: Map<string, Float32Array>;
  users: number;
}

const sessions = new Map<string, Session>();

const REMEMBERED_BYTES = 128 * MiB;
/** Texts of a batch are padded to the longest, and attention takes memory by the square of that. */
const BATCH_CHARACTERS = 2048;
/** Text past this many characters for each token of the window is not even tokenised. */
const CHARACTERS_PER_TOKEN = 32;

/** Turns texts into vectors of length 1. The model loads on first use. */
export class Encoder {
  private readonly key: string;
  private session: Session | undefined;

  constructor(private readonly settings: EncoderSettings) {
    this.key = hashOf([settings.model, settings.pooling]);
  }

  async ready(): Promise<void> {
    await this.open().pipeline;
  }

  /** Always runs the model, so that a decision's latency is what a new state would take. */
  async encode(text: string): Promise<{ embedding: Float32Array; truncated: boolean }> {
    const pipeline = await this.open().pipeline;
    const read = clipped(text, pipeline);
    const { tokenizer } = pipeline;
    const truncated = read.length < text.length || tokenizer.encode(read).length > tokenizer.model_max_length;
    const { data } = await pipeline([read], { pooling: this.settings.pooling, normalize: true });
    return { embedding: data, truncated };
  }

  /** In batches of similar length, and only those that the session has not met. */
  async encodeAll(texts: readonly string[], signal?: AbortSignal): Promise<Float32Array[]> {
    const { remembered, pipeline: loading } = this.open();
    const pipeline = await loading;
    const embeddings = new Map(texts.map((text) => [text, remembered.get(hashOf(text))]));
    const missing = [...embeddings.keys()].filter((text) => !embeddings.get(text)).sort((a, b) => b.length - a.length);
    for (let start = 0; start < missing.length; ) {
      signal?.throwIfAborted();
      const batch = missing.slice(start, start + Math.ceil(BATCH_CHARACTERS / (missing[start]!.length + 1)));
      const read = batch.map((text) => clipped(text, pipeline));
      const { data } = await pipeline(read, { pooling: this.settings.pooling, normalize: true });
      const width = data.length / batch.length;
      batch.forEach((text, at) => {
        const embedding = data.slice(at * width, (at + 1) * width);
        embeddings.set(text, embedding);
        if (remembered.size * embedding.byteLength < REMEMBERED_BYTES) remembered.set(hashOf(text), embedding);
      });
      start += batch.length;
    }
    return texts.map((text) => embeddings.get(text)!);
  }

  /** The last encoder of a model to close frees it. */
  async close(): Promise<void> {
    const { session } = this;
    this.session = undefined;
    if (!session || --session.users > 0) return;
    if (sessions.get(this.key) === session) sessions.delete(this.key);
    await (await session.pipeline.catch(() => undefined))?.dispose();
  }

  private open(): Session {
    if (this.session) return this.session;
    let session = sessions.get(this.key);
    if (!session) {
      session = { pipeline: loadPipeline(this.settings.model), remembered: new Map(), users: 0 };
      sessions.set(this.key, session);
      // A download that failed for this engine may work for the next.
      session.pipeline.catch(() => sessions.delete(this.key));
    }
    session.users++;
    this.session = session;
    return session;
  }
}

function clipped(text: string, { tokenizer }: Pipeline): string {
  return text.slice(0, tokenizer.model_max_length * CHARACTERS_PER_TOKEN);
}
