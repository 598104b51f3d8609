/** The first whole number from `low` and below `high` that fails a test which holds up to some point; else `high`. */
export function firstFailing(low: number, high: number, holds: (at: number) => boolean): number {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (holds(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Where `holds` turns from true at `inside` to false at `outside`. Neither end is evaluated. */
export function boundary(inside: number, outside: number, holds: (x: number) => boolean): number {
  let [yes, no] = [inside, outside];
  for (let step = 0; step < 64; step++) {
    const middle = (yes + no) / 2;
    if (middle === yes || middle === no) break;
    if (holds(middle)) yes = middle;
    else no = middle;
  }
  return yes;
}
