import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join, resolve } from "node:path";
import { fileError, systemCode, usageError } from "../core/errors.js";
import { hashOf } from "../core/identity.js";

const CLAIM = /^\.busy-([0-9a-f]{16})-(\d+)$/;
const held = new Set<string>();

/**
 * Keeps a second run out of a folder, where both would pay for the same work. Each run leaves a claim and then looks
 * for others, so two cannot both miss each other. A killed run's claim is void at once, which a lease would not be.
 */
export function lockFolder(folder: string): () => void {
  const host = hashOf(hostname());
  const mine = resolve(folder, `.busy-${host}-${process.pid}`);
  const busy = (pid: string | number, name: string): Error =>
    usageError(folder, `process ${pid} is running a benchmark here.`, `Wait for it, or delete ${name} if it is gone.`);
  if (held.has(mine)) throw busy(process.pid, mine);
  const release = (): void => {
    held.delete(mine);
    rmSync(mine, { force: true });
  };
  try {
    mkdirSync(folder, { recursive: true });
    writeFileSync(mine, "");
  } catch (error) {
    throw fileError(folder, error);
  }
  held.add(mine);
  for (const name of readdirSync(folder)) {
    const [, claimHost, pid] = CLAIM.exec(name) ?? [];
    if (pid === undefined || resolve(folder, name) === mine) continue;
    // A claim from another machine came with a copied folder, as in a restored CI cache.
    if (claimHost === host && isRunning(Number(pid))) {
      release();
      throw busy(pid, join(folder, name));
    }
    rmSync(join(folder, name), { force: true });
  }
  return release;
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return systemCode(error) === "EPERM";
  }
}
