import { hash } from "node:crypto";
import type { EngineInfo, TrainedOn } from "./engine.js";
import { fold } from "./fold.js";
import { toJson } from "./json.js";
import type { Image, State } from "./question.js";

/** 64 bits of the SHA-256 of a value's JSON. Keys stay in their order, since order changes a model's answer. */
export function hashOf(value: unknown): string {
  return hash("sha256", toJson(value)).slice(0, 16);
}

export function stateHash(state: State, images?: readonly Image[]): string {
  return images?.length ? hashOf([state, images.map((image) => [image.mediaType, image.base64])]) : hashOf(state);
}

/** The same for states that differ only in case or spacing. A model that learned one has learned them all. */
export function likenessHash(state: State, images?: readonly Image[]): string {
  const folded = (_: string, value: unknown): unknown => (typeof value === "string" ? fold(value) : value);
  return stateHash(typeof state === "string" ? fold(state) : JSON.stringify(state, folded), images);
}

/** All of an engine's `info` that can change its answers. */
export function modelIdentity({ provider, model, endpoint, checkpoint, version }: EngineInfo = {}): unknown {
  return [provider, model, endpoint, checkpoint, version];
}

export function wasTrainedOn(
  { states, groups }: TrainedOn,
  { state, images, group }: { readonly state?: State; readonly images?: readonly Image[]; readonly group?: string },
): boolean {
  return (
    (state !== undefined && states.has(likenessHash(state, images))) ||
    (group !== undefined && groups.has(hashOf(group)))
  );
}
