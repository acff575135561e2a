import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '../../../schema/json-schema.ts';
import { valueAt } from '../../../schema/json-value.ts';
import type { Path } from '../../../webview/settings/protocol.ts';
import type { Values } from '../user-values.ts';
import { changesBetween, defaultAt, includes, itemsAt } from './draft.ts';

export interface Write {
  path: Path;
  /** Undefined takes the setting out of the file. */
  value: unknown;
}

/**
 * The writes that save a draft. The editor takes one setting at a time and each applies at once, so
 * whatever narrows network access goes first and whatever widens it last. Otherwise a new `*` could
 * be in force ahead of the deny rule that was meant to go with it.
 */
export function writesFor(saved: Values, draft: Values): Write[] {
  const first: Write[] = [];
  const between: Write[] = [];
  const last: Write[] = [];
  for (const { path } of changesBetween(saved, draft)) {
    const [before, after] = [saved, draft].map((values) => tidied(path, valueAt(values, path)));
    const narrow = stricter(path, saved, draft);
    if (narrow === undefined) {
      between.push({ path, value: after });
      continue;
    }
    const value = tidied(path, narrow);
    if (!isDeepStrictEqual(value, before)) first.push({ path, value });
    if (!isDeepStrictEqual(value, after)) last.push({ path, value: after });
  }
  return [...first, ...between, ...last];
}

/** A value that allows only what both the saved one and the draft's allow. */
function stricter(path: Path, saved: Values, draft: Values): unknown {
  const [before, after] = [itemsAt(saved, path), itemsAt(draft, path)];
  switch (path.join('.')) {
    case 'network.mode':
      return 'allowlistOnly';
    case 'network.allow':
      return after.filter((item) => includes(before, item));
    case 'network.deny':
    case 'network.blockedLocalPorts':
      return [...after, ...before.filter((item) => !includes(after, item))];
    default:
      return undefined;
  }
}

/** As in the editor's own settings, a value that says nothing new is left out of the file. */
function tidied(path: Path, value: unknown): unknown {
  const isEmpty = isRecord(value) && Object.keys(value).length === 0;
  return isEmpty || isDeepStrictEqual(value, defaultAt(path)) ? undefined : value;
}
