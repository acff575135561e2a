import { CATALOG, type Setting } from '../../src/extension/settings/catalog.ts';
import { type Schema, typesOf } from '../../src/schema/json-schema.ts';
import { defaultOf } from './manifest.ts';

const INTRODUCTION = `<!-- Generated from src/config/schema.ts by \`npm run generate\`. -->

# Settings

In the editor, these are user settings: a workspace cannot set them. With no editor, \`toolgate.<key>\`
is \`<key>\`, nested, in the home's \`config.json\`:

\`\`\`jsonc
{ "toolgate.network.allow": ["127.0.0.1:3000"] }    // settings.json
{ "network": { "allow": ["127.0.0.1:3000"] } }      // config.json
\`\`\`

A change applies to every running server from its next call. While a setting is invalid or misspelt,
servers refuse all calls and name its place.`;

export function settingsPage(): string {
  return `${[INTRODUCTION, ...CATALOG.map(entry)].join('\n\n')}\n`;
}

function entry(setting: Setting): string {
  const { id, schema } = setting;
  const meanings = Array.isArray(schema.enumDescriptions) ? schema.enumDescriptions : [];
  const values = meanings.map((meaning, index) => `  - ${code(schema.enum?.[index])}: ${meaning}`);
  const facts = [
    `- Type: ${describeType(schema)}`,
    ...values,
    `- Default: ${code(defaultOf(setting))}`,
  ];
  return [`## \`${id}\``, schema.description, facts.join('\n')].join('\n\n');
}

function describeType(schema: Schema): string {
  if (schema.enum) return schema.enum.map(code).join(' or ');
  if (schema.items) return `list of ${describeType(schema.items)}`;
  if (typeof schema.additionalProperties === 'object') {
    return `map from name to ${describeType(schema.additionalProperties)}`;
  }
  const bounds = Object.entries({ minimum: '≥', exclusiveMinimum: '>', maximum: '≤' })
    .filter(([keyword]) => keyword in schema)
    .map(([keyword, sign]) => `${sign} ${String(schema[keyword])}`);
  return [typesOf(schema).join(' or '), bounds.join(' and ')].join(' ').trim();
}

function code(value: unknown): string {
  return `\`${JSON.stringify(value, null, 1).replaceAll(/\n\s*/g, ' ')}\``;
}
