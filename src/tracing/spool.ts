import { randomUUID } from "node:crypto";
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileError } from "../core/errors.js";
import { parseJson } from "../core/json.js";

/** Puts a JSON value on the disk, and gives a function that reads it back with its keys in order. */
export type Spool = <Value>(value: Value) => () => Value;

/** Keeps inputs out of memory during some work. The file has no name, so not even a kill leaves a state behind. */
export async function withSpool<Result>(work: (spool: Spool) => Promise<Result>): Promise<Result> {
  const path = join(tmpdir(), `sureline-${randomUUID()}`);
  const file = inTemporaryFolder(() => openSync(path, "wx+", 0o600));
  let size = 0;

  function reader<Value>(start: number, length: number): () => Value {
    return () => {
      const bytes = Buffer.allocUnsafe(length);
      readSync(file, bytes, 0, length, start);
      return parseJson(bytes.toString()) as Value;
    };
  }

  try {
    unlinkSync(path);
    return await work((value) => {
      const bytes = Buffer.from(JSON.stringify(value));
      inTemporaryFolder(() => writeFileSync(file, bytes));
      size += bytes.length;
      return reader(size - bytes.length, bytes.length);
    });
  } finally {
    closeSync(file);
  }
}

function inTemporaryFolder<Result>(work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw fileError(tmpdir(), error);
  }
}
