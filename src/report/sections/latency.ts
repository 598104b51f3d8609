import { latenciesOf } from "../../run/engine-result.js";
import { ascending, percentiles } from "../../stats/quantile.js";
import { type Block, note, section } from "../blocks.js";
import { drawLatencies } from "../charts/latency.js";
import { entriesByEngine, requestsOf, type Subject } from "../subject.js";
import { listed } from "../words.js";

export function latencySection(subject: Subject): Block {
  const engines = entriesByEngine(subject);
  const readers = engines.filter(([entry]) => !entry!.isBaseline);
  const all = (readers.length > 0 ? readers : engines).map((entries) => ({
    ...entries[0]!,
    times: ascending(latenciesOf(requestsOf(entries))),
  }));
  const timed = all.filter(({ times }) => times.length > 0).map((one) => ({ ...one, ...percentiles(one.times) }));
  const untimed = all.filter(({ times }) => times.length === 0).map(({ engine }) => engine);
  const key = "The time that each answered request took, with all its questions. Failures are left out.";
  const chart = {
    name: ["latency"],
    title: "Latency",
    subtitle: key,
    draw: (width: number) => drawLatencies(timed, width),
  };
  return section("Latency", [
    timed.length > 0 && note(key),
    timed.length > 0 && { kind: "charts", charts: [chart] },
    untimed.length > 0 && note(`No latency is known for ${listed(untimed)}.`),
  ]);
}
