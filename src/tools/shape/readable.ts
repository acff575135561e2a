import { isRecord } from '../../schema/json-schema.ts';
import type { Content } from '../tool.ts';

/** The output as a text block: a line for each field, then the body with no escaping. */
export function readable({ body, ...fields }: { body: string } & Record<string, unknown>): Content {
  let text = '';
  for (const [name, value] of Object.entries(fields)) {
    if (value === undefined || value === false) continue;
    if (typeof value === 'string') text += line(name, value);
    else if (name !== 'headers' || !isRecord(value)) text += line(name, JSON.stringify(value));
    else {
      text += 'headers:\n';
      for (const header in value) text += ` ${line(header, String(value[header]))}`;
    }
  }
  return { type: 'text', text: text ? `${text}\n${body}` : body };
}

/** Further lines are indented, so that nothing in a value can pass for a field. */
function line(name: string, value: string): string {
  return `${name}: ${value.replaceAll('\n', '\n ')}\n`;
}
