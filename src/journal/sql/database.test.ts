import { expect, it } from "vitest";
import { withDatabase } from "./database.js";

const OPTIONS = { threads: 2 };
// It runs out of memory for as long as it has more than one thread.
const GREEDY =
  "SELECT CASE WHEN current_setting('threads') > 1 THEN len(list(i)) ELSE 0 END AS n FROM range(CASE WHEN current_setting('threads') > 1 THEN 100000000 ELSE 1 END) t(i)";

it("runs a query again on one thread when it does not fit, and then goes back to all of them", () =>
  withDatabase(async ({ rows }) => {
    expect(await rows(GREEDY)).toEqual([{ n: 0 }]);
    expect(await rows("SELECT current_setting('threads') AS threads")).toEqual([{ threads: 2 }]);
  }, OPTIONS));

const LARGE = "SELECT len(list(i)) AS n FROM range(30000000) t(i)";

it("goes past the default limit for a query that needs more", () =>
  withDatabase(async ({ rows }) => {
    expect(await rows(LARGE)).toEqual([{ n: 30_000_000 }]);
    expect(await rows("SELECT current_setting('memory_limit') AS most")).toEqual([{ most: "288.0 MiB" }]);
  }, OPTIONS));

it("keeps to a limit that was given, and names the remedy", () =>
  withDatabase(
    async ({ rows }) => {
      await expect(rows(LARGE)).rejects.toThrow("Raise --memory");
    },
    { ...OPTIONS, memoryMiB: 288 },
  ));
