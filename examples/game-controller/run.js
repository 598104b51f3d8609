// A runner dodges rocks. The game never waits for the model, and a move that comes too late is dropped.
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { defineEngine, recorder, selectEngine } from "sureline";

const { values } = parseArgs({
  options: {
    engine: { type: "string" },
    config: { type: "string" },
    journal: { type: "string", default: "journal" },
    // A hosted model needs a slower game, such as 300.
    tick: { type: "string", default: "20" },
  },
});
const TICK_MS = Number(values.tick);
const FRAMES = 40;
const LANES = ["left", "middle", "right"];
const questions = { lane: { type: "choice", instructions: "Pick a lane with no rock in it.", criteria: LANES } };

/** Stands in for a model, and is slow on every eighth frame. */
const reflex = defineEngine({
  name: "reflex",
  info: { deployment: "offline", price: { inputPerMillionUsd: 0, outputPerMillionUsd: 0 } },
  async answer({ state: { frame, rock }, questions: [{ outcomes }] }) {
    await sleep(frame % 8 === 7 ? TICK_MS * 1.5 : 2);
    return { answers: { lane: { value: outcomes.find((lane) => lane !== rock) } } };
  },
});

const engine = values.engine || values.config ? await selectEngine(values) : reflex;
const metadata = { application: "game-controller", tick_ms: TICK_MS };
const controller = recorder(engine, { journal: values.journal, phase: "dodge", metadata });
const game = { frame: 0, lane: "middle", rock: "middle", hits: 0 };

async function steer() {
  const reachable = LANES.filter((_, at) => Math.abs(at - LANES.indexOf(game.lane)) <= 1);
  const request = { state: { ...game }, questions, eligible: { lane: reachable } };
  const decision = await controller.decide(request, { observationId: game.frame, deadlineMs: TICK_MS });
  const { lane } = decision.answers;
  if (!lane.ok) return;
  if (decision.expired()) controller.action(decision, "expired");
  else {
    game.lane = lane.value;
    controller.action(decision, "applied");
  }
}

const moves = [];
for (; game.frame < FRAMES; game.frame++) {
  game.rock = LANES[(game.frame * 7 + (game.frame >> 2)) % LANES.length];
  moves.push(steer());
  await sleep(TICK_MS);
  if (game.lane === game.rock) game.hits++;
}
await Promise.all(moves);
controller.outcome(game.hits < 10 ? "survived" : "crashed", { frames: FRAMES, hits: game.hits });
await controller.close();
console.log(`${FRAMES} frames, hit by ${game.hits} of the rocks`);
