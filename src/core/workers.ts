import { setMaxListeners } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";

/** How long interrupted work waits for answers that are already paid for. */
const GRACE_MS = 2_000;
const BREATH_MS = 50;

export interface Job {
  readonly tasks: number;
  readonly concurrency: number;
  work(position: number): Promise<void>;
  /** No further task starts once this is true. */
  isOver(): boolean;
  /** Called at the start, at the end, and several times a second between. */
  report(): void;
}

/** Runs tasks side by side. An interruption or a fault starts no more of them, and lets those under way finish. */
export class Workers {
  private readonly calls = new AbortController();
  private fault?: { readonly error: unknown };

  constructor(private readonly interruption?: AbortSignal) {
    setMaxListeners(0, this.calls.signal);
  }

  /** For the tasks' calls. It is aborted only when the grace after an interruption is over. */
  get signal(): AbortSignal {
    return this.calls.signal;
  }

  get halted(): boolean {
    return Boolean(this.fault || this.interruption?.aborted);
  }

  /** Keeps the first fault, for `run` to throw. A call that was cut off is none. */
  readonly fail = (error: unknown): void => {
    const wasCutOff = this.signal.aborted || (this.interruption?.aborted && (error as Error)?.name === "AbortError");
    if (!wasCutOff) this.fault ??= { error };
  };

  async run({ tasks, concurrency, work, isOver, report }: Job): Promise<void> {
    let grace: NodeJS.Timeout | undefined;
    const interrupt = (): void => {
      grace = setTimeout(() => this.calls.abort(), GRACE_MS);
    };
    let next = 0;
    let lastBreath = performance.now();
    const worker = async (): Promise<void> => {
      while (next < tasks && !this.halted && !isOver()) {
        await work(next++);
        if (performance.now() - lastBreath < BREATH_MS) continue;
        // An engine that never waits would otherwise keep Ctrl-C and the progress bar from being served.
        lastBreath = performance.now();
        report();
        await nextTurn();
      }
    };

    report();
    this.interruption?.addEventListener("abort", interrupt);
    await Promise.all(Array.from({ length: Math.min(concurrency, tasks) }, () => worker().catch(this.fail)));
    this.interruption?.removeEventListener("abort", interrupt);
    clearTimeout(grace);
    if (this.fault) throw this.fault.error;
    report();
  }
}
