import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { freeName } from '../authoring/names.ts';
import { codeOf, Failure } from '../contract/failure.ts';
import { namesIn } from './home.ts';

/** A path in the folder that nothing has yet, also where case is ignored. */
export function freePath(folder: string, stem: string, extension: string): string {
  const taken = new Set(namesIn(folder).map((name) => name.toLowerCase()));
  return join(folder, freeName(stem, (name) => taken.has(name + extension)) + extension);
}

/** Never replaces a file, and never writes through a link that stands in its place. */
export function createFile(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileSync(path, text, { flag: 'wx' });
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
    throw new Failure('FAILED', `${path} exists, and was left as it is. Choose another name.`);
  }
}
