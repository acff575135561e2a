import { recordIn, valueAt } from '../../schema/json-value.ts';
import { CATALOG, SECTION } from './catalog.ts';

export type Values = Record<string, unknown>;

/**
 * What the user set, as typed and with no defaults. `read` gives the user-level value of an id.
 *
 * The whole section is read because only that shows a misspelt key. Each setting is then read by
 * itself, because in a profile other than the default one, a stray key hides the rest of the section.
 */
export function userValues(read: (id: string) => unknown): Values {
  let values = recordIn(read(SECTION));
  for (const { id, path } of CATALOG) {
    const value = read(id);
    if (value !== undefined) values = withValue(values, path, value);
  }
  return values;
}

/** A copy with one value replaced. `undefined` removes it. */
export function withValue(values: Values, path: readonly string[], value: unknown): Values {
  const [key = '', ...rest] = path;
  const member = valueAt(values, [key]);
  const updated = rest.length ? withValue(recordIn(member), rest, value) : value;
  const { [key]: _removed, ...others } = values;
  return updated === undefined ? others : { ...values, [key]: updated };
}
