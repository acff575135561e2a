import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import writeFile from 'write-file-atomic';
import { codeOf, messageOf } from '../../contract/failure.ts';
import type { Offered } from '../../contract/upstream.ts';
import {
  accepting,
  blocking,
  type Change,
  changesIn,
  distinct,
  NO_PINS,
  type Pins,
} from '../../policy/pins.ts';
import { isRecord } from '../../schema/json-schema.ts';
import { whenFreeSync } from '../held-files.ts';
import { type Home, makeDirectory, OWNER_ONLY_FILE } from '../home.ts';
import { fileNameOf } from './offers.ts';

/** With a `fault`, nothing counts as accepted until the user has reviewed the tools again. */
export type StoredPins = Pins & { fault?: string };

const isToolList = (value: unknown): value is Offered[] =>
  Array.isArray(value) && value.every((tool) => isRecord(tool) && typeof tool.name === 'string');

const RETRY_MS = 500;
/** The files that this process has failed to make, and will try again. */
const owed = new Set<string>();

/** The definitions that the user has accepted or blocked, in a file for each server's key. */
export function pinsIn(home: Home) {
  const pathOf = (key: string) => join(home.pins, `${fileNameOf(key)}.json`);
  const unusable = (key: string, why: string) => ({ ...NO_PINS, fault: `${pathOf(key)} ${why}` });

  function read(key: string): StoredPins | undefined {
    try {
      const { accepted, blocked } = JSON.parse(readFileSync(pathOf(key), 'utf8')) as Pins;
      if (isToolList(accepted) && isToolList(blocked)) return { accepted, blocked };
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return undefined;
    }
    return unusable(key, 'is damaged or cannot be read');
  }

  /** A link never replaces a file, so of processes that race, one pins and the others read. */
  function pinFirst(key: string, tools: Offered[]): StoredPins {
    const pins = accepting(NO_PINS, distinct(tools));
    const aside = `${pathOf(key)}.${process.pid}.tmp`;
    try {
      makeDirectory(home.pins);
      writeFileSync(aside, JSON.stringify(pins), { mode: OWNER_ONLY_FILE, flush: true });
      try {
        linkSync(aside, pathOf(key));
      } finally {
        rmSync(aside);
      }
      return pins;
    } catch (error) {
      const theirs = read(key);
      if (!theirs) retry(key, tools);
      return theirs ?? unusable(key, `cannot be written: ${messageOf(error)}`);
    }
  }

  /** Pins are read again only when their folder changes, which a disk that mends does not do. */
  function retry(key: string, tools: Offered[]): void {
    if (owed.has(pathOf(key))) return;
    owed.add(pathOf(key));
    setTimeout(() => {
      owed.delete(pathOf(key));
      // A home that has been removed stays so.
      if (existsSync(home.root)) pinFirst(key, tools);
    }, RETRY_MS).unref();
  }

  /** A server is approved by being in the settings, so the first `tools` that it lists are pinned. */
  const of = (key: string, tools: Offered[]): StoredPins => read(key) ?? pinFirst(key, tools);

  const deciding = (decide: typeof accepting) => (key: string, shown: Offered[]) => {
    const pins = decide(read(key) ?? NO_PINS, shown);
    makeDirectory(home.pins);
    whenFreeSync(() =>
      writeFile.sync(pathOf(key), JSON.stringify(pins), { mode: OWNER_ONLY_FILE }),
    );
  };

  return {
    of,
    /** Those of a server's `tools` that are held back, the blocked ones too. */
    changes: (key: string, tools: Offered[]): Change[] => changesIn(of(key, tools), tools),
    /** Both take the definitions that the user was shown. A later change is held back again. */
    accept: deciding(accepting),
    block: deciding(blocking),
    /** For a server that is removed. The next listing under its key is pinned afresh. */
    forget: (key: string) => rmSync(pathOf(key), { force: true }),
  };
}
