import type { SingleBar } from "cli-progress";
import type { Progress } from "../bench/options.js";
import { dollars, printable, whole } from "../core/format.js";
import { note } from "./output.js";

const LOG_EVERY_MS = 10_000;

export interface ProgressDisplay {
  update(progress: Progress): void;
  stop(): void;
}

/** A bar at a terminal; in a log, a line now and then. */
export async function progressDisplay(): Promise<ProgressDisplay> {
  let bar: SingleBar | undefined;
  if (process.stderr.isTTY) {
    const { default: library } = await import("cli-progress");
    const options = { format: "{bar} {text}", barsize: 24, clearOnComplete: true, linewrap: true, noTTYOutput: false };
    bar = new library.SingleBar(options, library.Presets.shades_classic);
  }
  let first: { at: number; done: number } | undefined;
  let logged = performance.now();
  return {
    update(progress) {
      const now = performance.now();
      // Timed from the first answer, so that training does not count as slow answering.
      first = progress.done === 0 ? undefined : (first ?? { at: now, done: progress.done });
      const pace = first && progress.done > first.done ? (now - first.at) / (progress.done - first.done) : undefined;
      const text = describe(progress, pace);
      if (bar && progress.done === 0) bar.start(progress.total, 0, { text });
      else if (bar) bar.update(progress.done, { text });
      else if (now - logged > LOG_EVERY_MS) {
        logged = now;
        note(text);
      }
    },
    stop: () => bar?.stop(),
  };
}

function describe({ activity, done, total, spentUsd }: Progress, pace: number | undefined): string {
  const left = pace === undefined ? "" : `, ${duration((pace * (total - done)) / 1000)} left`;
  return `${whole(done)}/${whole(total)}${left}, ${dollars(spentUsd)} spent: ${printable(activity)}`;
}

function duration(seconds: number): string {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}
