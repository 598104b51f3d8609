import type { Price } from "../core/engine.js";
import type { Dialect } from "./dialects/dialect.js";
import { systemOneDialect } from "./dialects/system-one.js";

/** What is known about a service. A provider is data; only its dialect is code. */
export interface Provider {
  readonly name: string;
  readonly dialect: Dialect;
  readonly endpoint?: string;
  /** The vendor's own variable for another base URL, and the path that follows it. */
  readonly baseUrl?: { readonly env: string; readonly path: string };
  /** Variables that may hold the key, in order. */
  readonly keyEnv?: readonly string[];
  readonly keyRequired?: boolean;
  readonly model?: string;
  readonly echoesAlias?: boolean;
  readonly price?: Price;
  readonly decimals?: number;
  readonly requestIdHeader?: string;
}

export const PROVIDERS = {
  jev: {
    name: "jev",
    dialect: systemOneDialect,
    endpoint: "https://api.typesafe.ai/v1/systemone",
    baseUrl: { env: "TYPESAFE_BASE_URL", path: "/v1/systemone" },
    keyEnv: ["TYPESAFE_API_KEY", "JEV_KEY"],
    keyRequired: true,
    model: "jev-1.14.0",
    price: {
      inputPerMillionUsd: 0.042,
      outputPerMillionUsd: 0,
      source: "https://docs.typesafe.ai/models",
      checkedAt: "2026-11",
    },
    decimals: 2,
    requestIdHeader: "x-typesafe-request-id",
  },
  kev: {
    name: "kev",
    dialect: systemOneDialect,
    endpoint: "http://127.0.0.1:8009/v1/systemone",
    keyEnv: ["KEV_API_KEY"],
    model: "kev-latest",
    echoesAlias: true,
    decimals: 4,
    requestIdHeader: "x-typesafe-request-id",
  },
  systemone: { name: "systemone", dialect: systemOneDialect, requestIdHeader: "x-typesafe-request-id" },
} as const satisfies Record<string, Provider>;
