import { count, dollars, minuteOf, UNKNOWN, whole } from "../../core/format.js";
import { groupBy } from "../../core/group.js";
import { VERSION } from "../../core/version.js";
import type { RunEngine } from "../../run/plan.js";
import { totalOf } from "../../stats/quantile.js";
import { type Block, type Blocks, type Cell, note, table } from "../blocks.js";
import { type Entry, engineCell, entriesByEngine, type Subject } from "../subject.js";
import { listed, spentWords } from "../words.js";
import { MOST_QUESTIONS } from "./summary.js";

export function provenanceBlocks(subject: Subject): Blocks {
  return [runFacts(subject), enginesTable(subject), ...questionsTable(subject)];
}

export function runFacts({ run: { plan }, results }: Subject): Block {
  const notes = Object.entries(plan.notes);
  return {
    kind: "facts",
    facts: [
      ["Data set", `${count(results.cases, "case")}, hash ${plan.dataset_hash}`],
      ["Last benchmarked", minuteOf(plan.written_at)],
      ["Settings", `${count(plan.repeats, "repeat")}, seed ${plan.seed}`],
      ["Spent", spentWords(results)],
      ["Sureline", plan.sureline === VERSION ? VERSION : `${plan.sureline} for the run, ${VERSION} for this report`],
      ...(notes.length > 0 ? notes : [["Region and hardware", "not noted; add notes to the suite"] as const]),
    ],
  };
}

export function enginesTable(subject: Subject): Block {
  const rows = entriesByEngine(subject).map((entries) => {
    const engine = subject.run.engine(entries[0]!.engine);
    const seen = engine.seen?.length ? `not asked the ${count(engine.seen.length, "case")} it was trained on` : "";
    const place = [...new Set([engine.provider, engine.deployment, seen])]
      .filter((part) => part && part !== engine.name)
      .join(", ");
    return [
      engineCell(entries[0]!, place),
      engine.requested_model ?? UNKNOWN,
      answeredBy(engine, entries),
      priceOf(engine),
    ];
  });
  return table(["Engine", "Model asked for", "Model that answered", "Price per million tokens"], rows, [0, 1, 2, 3]);
}

function answeredBy({ checkpoint, echoes_alias }: RunEngine, entries: readonly Entry[]): Cell {
  const models = groupBy(
    entries.flatMap(({ result }) => result.models),
    ({ model }) => model ?? "not named",
  );
  const names = [...models].map(([model, uses]) =>
    models.size > 1 ? `${model} (${whole(totalOf(uses.map(({ answered }) => answered)))})` : model,
  );
  const alias = echoes_alias ? "an alias: the weights behind it are unknown" : undefined;
  return { text: listed(names) || "none", detail: checkpoint ? `checkpoint ${checkpoint}` : alias };
}

function priceOf({ price }: RunEngine): Cell {
  if (!price) return { text: "unknown" };
  const { input_per_million_usd: input, output_per_million_usd: output, source, checked_at } = price;
  if (input === 0 && output === 0 && !checked_at) return { text: "no bill" };
  const detail = [checked_at ? `as of ${checked_at}` : "undated", source].filter(Boolean).join(", ");
  return { text: `${dollars(input)} in, ${dollars(output)} out`, detail };
}

function questionsTable({ questions }: Subject): Blocks {
  const rows = questions.slice(0, MOST_QUESTIONS).map(({ id, wordings }) => {
    const { type, outcomes, hash } = wordings[0]!;
    return wordings.length > 1
      ? [id, type, `${whole(wordings.length)} wordings, in plan.jsonl`, UNKNOWN]
      : [id, type, hash, whole(outcomes.length)];
  });
  return [
    table(["Question", "Type", "Hash", "Options"], rows, [0, 1, 2]),
    questions.length > MOST_QUESTIONS && note(`And ${count(questions.length - MOST_QUESTIONS, "more question")}.`),
  ];
}
