import type { Price } from "../core/engine.js";
import { own } from "../core/json.js";
import type { QuestionType } from "../core/question.js";
import type { Dialect, WireStyle } from "./dialects/dialect.js";

/** What a provider is known to refuse. A limit that is absent is not known, and is left to the provider. */
export interface ProviderLimits {
  readonly types?: readonly QuestionType[];
  readonly questions?: number;
  readonly options?: number;
  readonly levels?: number;
  /** Over all questions of a request. */
  readonly totalOptions?: number;
  readonly questionId?: RegExp;
  /** A noul needs instructions or criteria, since the model does not see its name. */
  readonly wordedNouls?: boolean;
  readonly nonEmptyState?: boolean;
  readonly stateCharacters?: number;
  readonly stateNesting?: number;
  /** It drops what lies past this many tokens, and does not say so. */
  readonly contextTokens?: number;
  readonly bodyBytes?: number;
  /** Absent when it takes none. */
  readonly images?: {
    readonly count?: number;
    readonly types?: readonly string[];
    readonly bytesEach?: number;
    readonly bytesInAll?: number;
  };
}

/** What differs between one provider's models. */
export interface ModelFacts {
  /** Absent unless a source gives it. */
  readonly price?: Price;
  readonly contextTokens?: number;
  readonly joint?: boolean;
}

/** What is known about a service. A provider is data; only its dialect is code. */
export interface Provider {
  readonly name: string;
  readonly title: string;
  readonly dialect: Dialect;
  readonly style?: WireStyle;
  /** May hold `{account}` and `{model}`. */
  readonly endpoint?: string;
  /** The vendor's own variable for another base URL, and the path that follows it. */
  readonly baseUrl?: { readonly env: string; readonly path: string };
  /** The variable that holds `{account}`. */
  readonly accountEnv?: string;
  /** Variables that may hold the key, in order. */
  readonly keyEnv?: readonly string[];
  readonly keyRequired?: boolean;
  /** Where the key belongs, when that is not the default endpoint. */
  readonly keyOrigin?: string;
  /** A header that takes the bare key, in place of a bearer token. */
  readonly keyHeader?: string;
  /** Sent with a request that has images. */
  readonly imageHeaders?: Readonly<Record<string, string>>;
  readonly requestIdHeader?: string;
  readonly timeoutMs?: number;
  /** The default. */
  readonly model?: string;
  /** `required`: the user must name one. `none`: requests have no such field. */
  readonly modelRule?: "required" | "none";
  readonly models?: Readonly<Record<string, ModelFacts>>;
  /** The name that follows the newest model. */
  readonly alias?: string;
  /** It lists its models at `models`, beside the endpoint. With `checkpoint`, the list tells which weights it serves. */
  readonly discovery?: "names" | "checkpoint";
  /** What its replies may add before and after a pinned model's name. */
  readonly spelling?: { readonly prefix?: string; readonly date?: RegExp };
  /** The name in every reply, whatever was asked for. The checkpoint holds the real one. */
  readonly fixedName?: string;
  /** Its replies never name the model. */
  readonly nameless?: boolean;
  readonly echoesAlias?: boolean;
  readonly joint?: boolean;
  readonly decimals?: number;
  readonly limits?: ProviderLimits;
}

export function modelFacts(provider: Provider, model: string | null | undefined): ModelFacts {
  return own(provider.models, model ?? "") ?? {};
}
