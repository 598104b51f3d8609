import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { Workers } from "./workers.js";

const job = (work) => ({ tasks: 100, concurrency: 4, work, isOver: () => false, report() {} });

it("lets the calls under way finish after an interruption, and starts no more", async () => {
  const interruption = new AbortController();
  const workers = new Workers(interruption.signal);
  const finished = [];
  const running = workers.run(job(async (position) => void finished.push(await sleep(5, position, workers))));
  interruption.abort();
  await running;
  expect(finished).toEqual([0, 1, 2, 3]);
});

it("throws the first fault once the other tasks have ended", async () => {
  const finished = [];
  const running = new Workers().run(
    job(async (position) => {
      if (position === 1) throw new Error("first");
      finished.push(await sleep(5, position));
    }),
  );
  await expect(running).rejects.toThrow("first");
  expect(finished).toEqual([0, 2, 3]);
});
