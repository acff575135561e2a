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

function withValue(values: Values, [key = '', ...rest]: string[], value: unknown): Values {
  const member = values[key];
  const updated = rest.length ? withValue(isRecord(member) ? member : {}, rest, value) : value;
  return { ...values, [key]: updated };
}
