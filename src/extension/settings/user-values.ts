import { isRecord } from '../../schema/json-schema.ts';
import { CATALOG, SECTION } from './catalog.ts';

export type Values = Record<string, unknown>;

/**
 * What the user set, as typed and with no defaults. `read` gives the user-level value of an id.
 *
 * The whole section is read because only that shows a misspelt key. Each setting is then read by
 * itself, because in a profile other than the default one, a stray key hides the rest of the section.
 */
export function userValues(read: (id: string) => unknown): Values {
  const section = read(SECTION);
  let values = isRecord(section) ? section : {};
  for (const { id, path } of CATALOG) {
    const value = read(id);
    if (value !== undefined) values = withValue(values, path, value);
  }
  return values;
}

export function valueAt(values: unknown, path: readonly string[]): unknown {
  return path.reduce(
    (value, key) => (isRecord(value) && Object.hasOwn(value, key) ? value[key] : undefined),
    values,
  );
}

/** A copy with one value replaced. `undefined` removes it. */
export function withValue(values: Values, path: readonly string[], value: unknown): Values {
  const [key = '', ...rest] = path;
  const member = valueAt(values, [key]);
  const updated = rest.length ? withValue(isRecord(member) ? member : {}, rest, value) : value;
  const { [key]: _removed, ...others } = values;
  return updated === undefined ? others : { ...values, [key]: updated };
}
