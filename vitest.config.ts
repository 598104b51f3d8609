import { defineConfig } from "vitest/config";

const shared = { testTimeout: 120_000, hookTimeout: 120_000, setupFiles: ["test/setup.ts"] };

export default defineConfig({
  test: {
    maxWorkers: "100%",
    projects: [
      { test: { ...shared, name: "unit", include: ["{src,test}/**/*.test.ts"] } },
      { test: { ...shared, name: "data", include: ["checks/**/*.test.ts"] } },
    ],
  },
});
