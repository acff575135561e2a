import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { parse } from 'jsonc-parser';
import { recordIn } from '../../schema/json-value.ts';
import { CATALOG } from './catalog.ts';
import { damageIn } from './damage.ts';

const POLL_MS = 50;
/** They may never agree, as when a setting is written nested. */
const PATIENCE_MS = 3000;

export interface Sources {
  /** The text of settings.json. Empty in a remote window, where the file is on the other machine. */
  text(): Promise<string>;
  /** What this window has for a setting. */
  value(id: string): unknown;
}

/** A window learns of a save a moment after the disk has it. This waits for that moment to pass. */
export async function catchUp(
  sources: Sources,
  ids = CATALOG.map(({ id }) => id),
  patienceMs = PATIENCE_MS,
): Promise<void> {
  const end = performance.now() + patienceMs;
  while (performance.now() < end) {
    const text = await sources.text();
    if (!text || damageIn(text).length > 0) return;
    const saved = recordIn(parse(text));
    if (ids.every((id) => isDeepStrictEqual(saved[id], sources.value(id)))) return;
    await sleep(POLL_MS);
  }
}
