import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";

/** Whether two paths lead to one file, through links too. */
export function sameFile(a: string, b: string): boolean {
  const real = (path: string): string => (existsSync(path) ? realpathSync(path) : resolve(path));
  return real(a) === real(b);
}
