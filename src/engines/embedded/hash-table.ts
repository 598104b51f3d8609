/** Integers by 32-bit hash, without a `Map`'s cost per entry. No key is 0, and a missing key reads as 0. */
export class HashTable {
  size = 0;
  /** Keys at even positions, each followed by its value. */
  private slots: Int32Array;

  private readonly leastSlots: number;

  constructor(expected: number) {
    this.leastSlots = 4 << (32 - Math.clz32(expected));
    this.slots = new Int32Array(this.leastSlots);
  }

  get(key: number): number {
    return this.slots[this.slotOf(key) + 1]!;
  }

  /** Adds to a key's value, and says whether the key is new. */
  add(key: number, amount: number): boolean {
    const slot = this.slotOf(key);
    this.slots[slot + 1]! += amount;
    if (this.slots[slot] === key) return false;
    this.slots[slot] = key;
    if (++this.size * 4 > this.slots.length) this.keepAbove(0);
    return true;
  }

  forEach(visit: (key: number, value: number) => void): void {
    const { slots } = this;
    for (let slot = 0; slot < slots.length; slot += 2) if (slots[slot] !== 0) visit(slots[slot]!, slots[slot + 1]!);
  }

  /** Drops the other keys, and leaves room for more. */
  keepAbove(value: number): void {
    const kept = new HashTable(this.size);
    this.forEach((key, held) => {
      if (held > value) kept.add(key, held);
    });
    this.slots = kept.slots;
    this.size = kept.size;
  }

  /** Keeps its room only while that is well used, so that one long text does not slow all later ones. */
  clear(): void {
    if (this.slots.length > Math.max(this.leastSlots, 32 * this.size)) this.slots = new Int32Array(this.leastSlots);
    else this.slots.fill(0);
    this.size = 0;
  }

  private slotOf(key: number): number {
    const { slots } = this;
    const mask = slots.length - 2;
    let slot = (key >>> 2) & mask;
    while (slots[slot] !== key && slots[slot] !== 0) slot = (slot + 2) & mask;
    return slot;
  }
}
