import { parse } from 'jsonc-parser';
import { recordIn } from '../../schema/json-value.ts';
import { CATALOG } from './catalog.ts';
import { damageIn } from './damage.ts';

/**
 * The settings that the text of settings.json leaves no doubt about, by id. A window can be seconds
 * behind the file, or miss a write, and what it read from a broken text may lack a rule.
 */
export function savedIn(text: string): Map<string, unknown> {
  const saved = damageIn(text).length > 0 ? {} : recordIn(parse(text));
  const keys = Object.keys(saved);
  // How `a.b` merges with `a` or with `a.b.c` is the editor's to say.
  const standsAlone = (id: string) =>
    !keys.some((key) => key.startsWith(`${id}.`) || id.startsWith(`${key}.`));
  const ids = CATALOG.map(({ id }) => id).filter((id) => keys.includes(id) && standsAlone(id));
  return new Map(ids.map((id) => [id, saved[id]]));
}
