import { CATALOG, type Setting } from '../../src/extension/settings/catalog.ts';
import { defaultOf } from './manifest.ts';
import { entryOf, fieldTable, membersOf } from './schema-table.ts';

const INTRODUCTION = `<!-- Generated from src/config/schema.ts by \`npm run generate\`. -->

# Settings

In the editor, these are user settings whose names start with \`toolgate.\`. A workspace cannot set them.

\`\`\`jsonc
{ "toolgate.network.allow": ["localhost:3000"] }
\`\`\`

With no editor, they go in \`config.json\` in the [home](cli.md#the-home-directory), which is JSON with
comments. It takes the form above, and the nested one:

\`\`\`jsonc
{ "network": { "allow": ["localhost:3000"] } }
\`\`\`

A change applies to every running server from its next call. While a setting is invalid or misspelt,
servers refuse all calls and name its place: keeping the last good copy would hide a revocation.`;

export function settingsPage(): string {
  const names = new Set(CATALOG.map(sectionOf));
  return `${[INTRODUCTION, ...[...names].flatMap(section)].join('\n\n')}\n`;
}

const nameOf = ({ path }: Setting) => path.join('.');
const sectionOf = ({ path }: Setting) => path[0];

function section(name: string | undefined): string[] {
  const settings = CATALOG.filter((setting) => sectionOf(setting) === name);
  const fields = settings.map((setting) => ({
    name: nameOf(setting),
    schema: { ...setting.schema, default: defaultOf(setting) },
  }));
  return [`## ${name}`, fieldTable('Setting', fields), ...settings.flatMap(entryTable)];
}

function entryTable(setting: Setting): string[] {
  const members = membersOf(entryOf(setting.schema) ?? {});
  return members.length > 0 ? [fieldTable(`In an entry of \`${nameOf(setting)}\``, members)] : [];
}
