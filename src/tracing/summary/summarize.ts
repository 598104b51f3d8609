import { inputError, usageError } from "../../core/errors.js";
import { count } from "../../core/format.js";
import { type JsonObject, parseJson } from "../../core/json.js";
import { quoted } from "../../core/nearest.js";
import { requirePaths } from "../../core/options.js";
import { DECISION_METRICS_FORMAT } from "../../formats/decision-metrics/journal.js";
import { type Database, withDatabase } from "../../journal/sql/database.js";
import { loadJournals } from "../../journal/sql/load.js";
import { loadParquet, parquetFiles } from "../../journal/sql/parquet.js";
import { entriesOf, sum } from "./figures.js";
import { type Period, periodOf } from "./period.js";
import { type IntegrityRow, MOST_GROUPS, type RunRow, SummaryQueries, type Warehouse } from "./queries.js";
import type { Summary, SummaryOptions, SummaryRun } from "./types.js";

const BENCH_TRAFFIC =
  "These figures count every request that `bench` made: repeats, failures that were asked again, and cases or engines " +
  "that have been edited since. For the run's accuracy, latency and cost as it stands, use `sureline report`.";

export async function summarize(options: SummaryOptions): Promise<Summary> {
  const { paths = [], trino, memory } = options;
  requirePaths("paths", paths);
  const period = periodOf(options);
  if (trino) {
    if (paths.length > 0) throw usageError("--trino", "it reads a table, not files.", "Give one or the other.");
    const { trinoWarehouse } = await import("./trino.js");
    return summaryOf(await trinoWarehouse(trino.url, trino.table), period, trino.table, []);
  }
  if (paths.length === 0) throw usageError("summary", "no journal was named.", "Give a file or a folder.");
  const place = paths.length === 1 ? paths[0]! : `${paths[0]} and ${count(paths.length - 1, "other path")}`;
  return withDatabase(
    async (database) => {
      const parquet = await parquetFiles(paths);
      if (parquet) {
        await loadParquet(database, parquet, place);
        return summaryOf(localWarehouse(database, "written_ms"), period, place, []);
      }
      const { warnings } = await loadJournals(database, paths, { formats: [DECISION_METRICS_FORMAT] });
      return summaryOf(localWarehouse(database, "seq"), period, place, warnings);
    },
    { memoryMiB: memory },
  );
}

function localWarehouse(database: Database, readingOrder: Warehouse["readingOrder"]): Warehouse {
  return {
    table: "events",
    eachAnswer: (decisions) => `(SELECT *, unnest(answers) AS answer FROM ${decisions}) d`,
    lengthOf: (list) => `len(${list})`,
    // Sorting by one number takes half the time of sorting by several texts.
    partition: (columns) => `hash(${columns})`,
    readingOrder,
    rows: database.rows,
  };
}

async function summaryOf(warehouse: Warehouse, period: Period, place: string, earlier: string[]): Promise<Summary> {
  const queries = new SummaryQueries(warehouse, period);
  const integrity = await queries.integrity();
  refuseDoubleCounts(integrity, place);
  const counts = await queries.counts(integrity.repeated_action !== null);
  if (counts.length > MOST_GROUPS) {
    const problem = `its engines, phases and windows make over ${count(MOST_GROUPS, "group")}.`;
    throw usageError(place, problem, "Lengthen --every, or narrow the period with --since and --until.");
  }
  const latencies = await queries.latencies();
  const runs = runsOf(await queries.runs());
  const answers = integrity.labelled > 0 || sum(counts, "gated") > 0 ? await queries.answers() : [];
  const entries = entriesOf({ counts, latencies, answers }, period.every !== undefined);

  const warnings = [...earlier];
  if (runs.some(({ metadata }) => metadata.command === "bench")) warnings.push(BENCH_TRAFFIC);
  if (integrity.self_labelled > 0)
    warnings.push(`Left out: the label of ${count(integrity.self_labelled, "decision")}, whose source is self.`);
  const strays = { action: integrity.stray_actions, label: integrity.stray_labels };
  for (const [event, amount] of Object.entries(strays)) {
    if (amount > 0)
      warnings.push(`Left out: the ${event} of ${count(amount, "decision")} that ${place} does not hold.`);
  }
  const unplaced = integrity.labelled > 0 ? await queries.unplacedLabels() : 0;
  if (unplaced > 0)
    warnings.push(`Left out: ${count(unplaced, "label")} whose \`question\` is missing or was not asked.`);
  const foreign = sum(answers, "foreign_labels");
  if (foreign > 0) warnings.push(`Counted as wrong: ${count(foreign, "answer")} whose label is none of the options.`);
  return { schema_version: 1, entries, runs, warnings };
}

function refuseDoubleCounts(row: IntegrityRow, place: string): void {
  const faults = [
    [row.repeated_decision, "appears twice, and would be counted twice.", "Leave out the file that is a copy."],
    [row.their_repeated_action, "has two actions.", "Delete one of them."],
    [row.their_stray_action, "has an action, but is not in these files.", "Add the file that holds it."],
  ] as const;
  for (const [id, problem, remedy] of faults) {
    if (id !== null) throw inputError(place, `decision ${quoted(id)} ${problem}`, remedy);
  }
}

function runsOf(rows: readonly RunRow[]): SummaryRun[] {
  const objectOf = (text: string | null): JsonObject => parseJson(text ?? "{}") as JsonObject;
  const runs = new Map<string, SummaryRun>();
  for (const { run_id, event, metadata, outcome, metrics } of rows) {
    const run = runs.get(run_id) ?? { run_id, metadata: {}, outcome: null, metrics: {} };
    const news = event === "run_start" ? { metadata: objectOf(metadata) } : { outcome, metrics: objectOf(metrics) };
    runs.set(run_id, { ...run, ...news });
  }
  return [...runs.values()];
}
