import { defineConfig } from "vitest/config";

// Apart from `npm test`, which needs no server. One file at a time, because one of them stops it.
export default defineConfig({
  test: { fileParallelism: false, include: ["test/app/load/*.check.ts"], testTimeout: 600_000 },
});
