import { isDeepStrictEqual } from 'node:util';
import { defaultConfig } from '../../../config/parse.ts';
import { formatPlace, isRecord } from '../../../schema/json-schema.ts';
import { asText, isWithin, recordIn, valueAt } from '../../../schema/json-value.ts';
import { type Edit, FIELDS, type Path } from '../../../webview/settings/protocol.ts';
import { type Values, withValue } from '../user-values.ts';

const KEYS: readonly string[] = [
  ...FIELDS,
  'network.allow',
  'network.deny',
  'network.blockedLocalPorts',
  'network.hostRateLimits',
  'tools',
  'rateLimits',
  'secrets',
];
const PATHS: readonly Path[] = KEYS.map((key) => key.split('.'));
const DEFAULTS = defaultConfig();

export const isOnPage = (key: string) => KEYS.includes(key);
export const defaultAt = (path: Path) => valueAt(DEFAULTS, path);

/** The setting that holds a place, if the page edits it. */
export function settingOf(place: Path): Path | undefined {
  return PATHS.find((path) => isWithin(place, path));
}

/** A lone value, typed with no brackets, is a list of one. */
export function itemsAt(values: Values, path: Path): unknown[] {
  return [valueAt(values, path) ?? defaultAt(path) ?? []].flat();
}

export function includes(items: unknown[], item: unknown): boolean {
  if (typeof item !== 'object') return items.includes(item);
  return items.some((other) => isDeepStrictEqual(other, item));
}

/** The settings as they would be once these edits are saved. */
export function applyEdits(saved: Values, edits: readonly Edit[]): Values {
  return edits.reduce(applyEdit, saved);
}

function applyEdit(values: Values, edit: Edit): Values {
  const { path } = edit;
  if (edit.kind === 'set') return withValue(values, path, edit.value);
  // A secret that has been deleted since is not brought back by an edit of its origins.
  if (path[0] === 'secrets' && !isRecord(valueAt(values, path.slice(0, -1)))) return values;

  const items = itemsAt(values, path);
  const place = items.findIndex((item) => isDeepStrictEqual(item, edit.remove));
  const kept = items.filter((item) => !isDeepStrictEqual(item, edit.remove));
  if (edit.add !== undefined && !includes(kept, edit.add))
    kept.splice(place < 0 ? kept.length : place, 0, edit.add);
  return withValue(values, path, kept);
}

/** The settings that differ, each with a line for every difference. */
export function changesBetween(saved: Values, draft: Values): { path: Path; lines: string[] }[] {
  function linesAt(path: Path): string[] {
    const [before, after] = [saved, draft].map((values) => valueAt(values, path));
    if (isDeepStrictEqual(before, after)) return [];
    const name = formatPlace(path);
    if (isRecord(after)) {
      const keys = Object.keys({ ...recordIn(before), ...after });
      return keys.flatMap((key) => linesAt([...path, key]));
    }
    if (Array.isArray(after ?? defaultAt(path))) {
      const [old, now] = [itemsAt(saved, path), itemsAt(draft, path)];
      return [
        ...old.filter((item) => !includes(now, item)).map((item) => `remove ${asText(item)}`),
        ...now.filter((item) => !includes(old, item)).map((item) => `add ${asText(item)}`),
      ].map((change) => `${name}: ${change}`);
    }
    const unset = path[0] === 'tools' ? 'on' : (defaultAt(path) ?? 'none');
    const [from, to] = [before, after].map((value) => (value === undefined ? unset : value));
    return from === to ? [] : [`${name}: ${asText(from)} → ${asText(to)}`];
  }
  return PATHS.map((path) => ({ path, lines: linesAt(path) })).filter(({ lines }) => lines.length);
}
