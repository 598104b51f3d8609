import type { Engine } from "../../core/engine.js";
import type { Questions } from "../../core/question.js";
import type { RecorderOptions } from "../../tracing/recorder.js";

export interface ServeOptions extends Pick<RecorderOptions, "journal" | "recordInputs" | "redact" | "audit"> {
  /** A suite file or a providers.toml. By default ./sureline.yaml, if there is one. */
  readonly suite?: string;
  /** An engine of the suite or the lock, a provider, or your own. By default the lock's choice, or the only one. */
  readonly engine?: string | Engine;
  /** These two replace a named engine's own. */
  readonly model?: string;
  readonly endpoint?: string;
  /** A lock file, whose verdict is added to each answer. */
  readonly lock?: string;
  /** Is also asked each request, after the caller has its answer. */
  readonly shadow?: string | Engine;
  /** The questions to recognise, in place of those of the lock or the suite. */
  readonly questions?: Questions;
  /** 127.0.0.1 by default. Any but a loopback address needs a token. */
  readonly host?: string;
  /** 8484 by default. 0 takes any free port. */
  readonly port?: number;
  /** What callers must send as their key. SURELINE_TOKEN by default. */
  readonly token?: string;
  /** Requests past this many at once get a 429. 256 by default. */
  readonly concurrency?: number;
  /** The largest body in MiB, as sent and decompressed. 8 by default. */
  readonly maxBody?: number;
  /** Told of what needs the operator. By default, a process warning. */
  readonly onWarning?: (warning: string) => void;
}

export interface Gateway extends AsyncDisposable {
  /** Such as `http://127.0.0.1:8484`. */
  readonly url: string;
  /** The name of the engine that answers. */
  readonly engine: string;
  /** Takes no more requests, gives those under way 20 s to finish, then closes the engine and the journal. */
  close(): Promise<void>;
}
