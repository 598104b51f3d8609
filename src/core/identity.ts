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
  return stateHash(fold(typeof state === "string" ? state : JSON.stringify(state)), images);
}

/** All of an engine's `info` that can change its answers. */
export function modelIdentity({ provider, model, endpoint, checkpoint, version }: EngineInfo = {}): unknown {
  return [provider, model, endpoint, checkpoint, version];
}

export function wasTrainedOn(trainedOn: TrainedOn, state: string | null, group: string | undefined): boolean {
  return (
    (state !== null && trainedOn.states.has(state)) || (group !== undefined && trainedOn.groups.has(hashOf(group)))
  );
}
