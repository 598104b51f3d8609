export const MiB = 2 ** 20;
export const DAY_MS = 86_400_000;
