import { groupBy } from "../core/group.js";
import type { TrainingCase } from "../engines/embedded/training.js";
import { seededRandom, shuffle } from "../stats/random.js";

/**
 * For each fold, the cases of the other folds, with every label as frequent in each. Otherwise a fold that is rich in a
 * label is answered by a model that saw less of it, which scores below chance when folds are pooled. This is rebalanced
 * cross-validation: a few labels are left out at random.
 */
export function* trainingSets<Case extends TrainingCase>(
  cases: readonly Case[],
  folds: ArrayLike<number>,
  seed = 0,
): Generator<[fold: number, cases: Case[]]> {
  const rows = shuffle([...cases.keys()], seededRandom(seed));
  const questions = groupBy(
    rows.flatMap((row) => Object.keys(cases[row]!.labels).map((id) => ({ id, row }))),
    ({ id }) => id,
  );
  const classes = [...questions].flatMap(([id, labelled]) =>
    [...groupBy(labelled, ({ row }) => cases[row]!.labels[id]!.expected).values()].map((members) => {
      const sizes = [...groupBy(members, ({ row }) => folds[row]).values()].map(({ length }) => length);
      return { members, kept: members.length - Math.max(...sizes) };
    }),
  );
  for (const fold of new Set(Array.from(folds))) {
    const spare = groupBy(
      classes.flatMap(({ members, kept }) => members.filter(({ row }) => folds[row] !== fold).slice(kept)),
      ({ row }) => row,
    );
    const others = cases.flatMap((one, row) => {
      if (folds[row] === fold) return [];
      const dropped = spare.get(row)?.map(({ id }) => id);
      if (!dropped) return one;
      return { ...one, labels: Object.fromEntries(Object.entries(one.labels).filter(([id]) => !dropped.includes(id))) };
    });
    yield [fold, others];
  }
}
