import type { DecisionRequest, Engine } from "../core/engine.js";
import type { RunEngine } from "../run/plan.js";
import type { Run } from "../run/run.js";
import type { Case } from "../suite/case.js";
import { shuffledOrder } from "./plan.js";

export interface Contender {
  readonly engine: Engine;
  readonly record: RunEngine;
}

/** One case on one repeat, with the engines that have yet to answer it. */
export interface Task {
  readonly position: number;
  readonly repeat: number;
  readonly contenders: readonly Contender[];
}

/** Engines that are asked at the same time, and what is left for them to do. */
export interface Heat {
  readonly contenders: readonly Contender[];
  readonly tasks: readonly Task[];
}

/**
 * Remote engines run side by side, so that they meet the same network and a run cut short leaves them the same cases.
 * Any other engine runs alone and first, since its computing would count as their latency.
 */
export function remainingWork(run: Run, engines: readonly Engine[], limit?: number): Heat[] {
  const all = engines.map((engine) => ({ engine, record: run.engine(engine.name) }));
  const remote = all.filter(({ engine }) => engine.info?.remote);
  const order = shuffledOrder(run.plan, limit);
  return [...all.filter((one) => !remote.includes(one)).map((one) => [one]), remote]
    .map((group) => heatOf(run, group, order))
    .filter(({ tasks }) => tasks.length > 0);
}

function heatOf(run: Run, group: readonly Contender[], order: Uint32Array): Heat {
  const tasks: Task[] = [];
  for (let repeat = 0; repeat < run.plan.repeats; repeat++) {
    for (const position of order) {
      const needed = group.filter(({ record }) => run.needs(record, position, repeat));
      if (needed.length > 0)
        tasks.push({ position, repeat, contenders: needed.length < group.length ? needed : group });
    }
  }
  return { contenders: group.filter((one) => tasks.some((task) => task.contenders.includes(one))), tasks };
}

export function requestFor({ id, state = "", questions, eligible, images }: Case): DecisionRequest {
  return { state, questions, eligible, images, caseId: id };
}
