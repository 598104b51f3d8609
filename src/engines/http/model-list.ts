import type { Failure } from "../../core/answer.js";
import { type Body, fields, modelName } from "../dialects/dialect.js";
import type { HttpClient } from "./client.js";

export interface ListedModel {
  readonly name: string;
  /** As `YYYY-MM-DD`. */
  readonly releaseDate: string | null;
  /** The weights behind the name, from a server that tells. */
  readonly checkpoint: string | null;
}

/** Asks the server, with the same key and under the same rules as a decision. */
export async function fetchModels(
  client: HttpClient,
  timeoutMs: number,
): Promise<{ readonly models?: readonly ListedModel[]; readonly failure?: Failure }> {
  return client.send({ path: "models", timeoutMs, read: (body) => ({ models: readModels(body), model: null }) });
}

function readModels(body: Body): ListedModel[] {
  const cards = body.models ?? body.data;
  return (Array.isArray(cards) ? cards : []).map(fields).flatMap((card) => {
    const name = modelName(card.name ?? card.id);
    const releaseDate = /^\d{4}-\d\d-\d\d/.exec(modelName(card.release_date) ?? "")?.[0] ?? null;
    // Kev's `run` may be a folder that is trained into again, so the date is part of the identity.
    const run = modelName(card.run);
    return name ? [{ name, releaseDate, checkpoint: run && (releaseDate ? `${run}@${releaseDate}` : run) }] : [];
  });
}

const LOOKUP_TIMEOUT_MS = 2_000;
const TRUSTED_MS = 60_000;
const RETRY_MS = 5_000;

/**
 * Follows which weights a self-hosted server has loaded. A restart can change them at any time, so this asks the
 * server and never the day-long cache.
 */
export class CheckpointWatch {
  private lookup?: Promise<string | undefined>;
  private expiresAt = 0;

  constructor(private readonly client: HttpClient) {}

  current(): Promise<string | undefined> {
    if (!this.lookup || performance.now() > this.expiresAt) {
      this.expiresAt = performance.now() + TRUSTED_MS;
      this.lookup = this.ask();
    }
    return this.lookup;
  }

  /** After a fault that may have been a restart. */
  forget(): void {
    this.lookup = undefined;
  }

  private async ask(): Promise<string | undefined> {
    const { models = [], failure } = await fetchModels(this.client, LOOKUP_TIMEOUT_MS);
    if (failure?.retryable) this.expiresAt = performance.now() + RETRY_MS;
    return (models.find(({ name }) => name === this.client.info.model) ?? models[0])?.checkpoint ?? undefined;
  }
}
