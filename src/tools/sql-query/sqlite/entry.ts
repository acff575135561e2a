import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';

/**
 * Node's arguments for the SQLite process. The build replaces this module with the path of the
 * bundled program. From source, as under test, main.ts is loaded through tsx.
 */
export const PROGRAM = [
  '--require',
  createRequire(import.meta.url).resolve('tsx/cjs'),
  '--eval',
  `require(${JSON.stringify(fileURLToPath(new URL('main.ts', import.meta.url)))})`,
];
