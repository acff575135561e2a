/**
 * The script that a worker runs. The build replaces this module with the address of the bundled
 * worker. From source, as under test, the worker loads main.ts through tsx.
 */
export const WORKER_ENTRY = new URL(
  `data:text/javascript,${encodeURIComponent(`
    import { createRequire } from 'node:module';
    const require = createRequire(${JSON.stringify(import.meta.url)});
    require('tsx/cjs');
    require('./main.ts');
  `)}`,
);
