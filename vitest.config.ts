import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

const globalSetup = 'test/support/build-once.ts';

export default defineConfig({
  test: {
    projects: [
      {
        // Needs only Node.
        test: {
          name: 'node',
          include: ['test/**/*.test.ts'],
          exclude: ['test/editor/**', 'test/system/**'],
          globalSetup,
          // These mostly wait for processes, so no core need be left free.
          maxWorkers: availableParallelism(),
          testTimeout: 30_000,
        },
      },
      {
        // Needs the programs that .ci/run installs, and the npm registry.
        test: {
          name: 'system',
          include: ['test/system/**/*.test.ts'],
          globalSetup,
          testTimeout: 300_000,
          hookTimeout: 300_000,
        },
      },
      {
        // Needs code-server and Chromium.
        test: {
          name: 'editor',
          include: ['test/editor/**/*.test.ts'],
          fileParallelism: false,
          testTimeout: 120_000,
          hookTimeout: 180_000,
        },
      },
    ],
  },
});
