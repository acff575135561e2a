import { SETTINGS } from '../../config/schema.ts';
import type { Schema } from '../../schema/json-schema.ts';

/** `toolgate.<key>` in the editor is `<key>`, nested, in config.json. */
export const SECTION = 'toolgate';

export interface Setting {
  /** Such as `['network', 'allow']`. */
  path: string[];
  /** Such as `toolgate.network.allow`. */
  id: string;
  schema: Schema;
}

/** Every editor setting, in the order of the schema. */
export const CATALOG: readonly Setting[] = settingsIn(SETTINGS, []);

function settingsIn(members: Readonly<Record<string, Schema>>, parent: string[]): Setting[] {
  return Object.entries(members).flatMap(([key, schema]) => {
    const path = [...parent, key];
    // A section has a closed set of members. A map with keys of the user's own is one setting.
    return schema.properties && schema.additionalProperties === false
      ? settingsIn(schema.properties, path)
      : { path, id: [SECTION, ...path].join('.'), schema };
  });
}
