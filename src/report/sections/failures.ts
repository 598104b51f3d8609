import { percent, whole } from "../../core/format.js";
import { groupBy } from "../../core/group.js";
import { totalOf } from "../../stats/quantile.js";
import { type Block, note, section, table } from "../blocks.js";
import { engineCell, entriesByEngine, type Subject } from "../subject.js";
import { failureName } from "../words.js";

export function failuresSection(subject: Subject): Block {
  const rows = entriesByEngine(subject).flatMap((entries) => {
    const asked = totalOf(entries.map(({ result }) => result.asked));
    const causes = entries.flatMap(({ result }) => result.failure_causes);
    return [...groupBy(causes, ({ kind, code }) => `${kind} ${code}`).values()].map((same) => {
      const { kind, code, message } = same[0]!;
      const failed = totalOf(same.map(({ count }) => count));
      const share = `${percent(failed / asked)} of ${whole(asked)}`;
      return [
        engineCell(entries[0]!),
        failureName({ kind, code }),
        { text: code, detail: message },
        { text: whole(failed), detail: share },
      ];
    });
  });
  return section("Failures", [
    rows.length === 0
      ? note("None: every question that was asked got a valid answer.")
      : table(["Engine", "Kind", "Cause", "Questions failed"], rows, [0, 1, 2]),
  ]);
}
