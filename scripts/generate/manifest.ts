import { PRODUCT } from '../../src/contract/product.ts';
import type { CommandSpec } from '../../src/extension/commands/menus.ts';
import { COMMANDS } from '../../src/extension/commands/table.ts';
import { CATALOG, type Setting } from '../../src/extension/settings/catalog.ts';
import { TOOLS_SCHEMA, VALIDATION } from './tool-schema.ts';

interface Manifest {
  contributes: object;
}

/** Replaces the settings, the commands and their menus. The rest is written by hand. */
export function withGeneratedParts(text: string): string {
  const manifest = JSON.parse(text) as Manifest;
  const commands = Object.entries<CommandSpec>(COMMANDS);
  const contributes = {
    ...manifest.contributes,
    commands: commands.map(([command, { title, icon }]) => ({
      command,
      title,
      category: PRODUCT.title,
      icon: icon && `$(${icon})`,
    })),
    menus: menusOf(commands),
    ...VALIDATION,
    configuration: {
      title: PRODUCT.title,
      properties: Object.fromEntries(
        CATALOG.map((setting, order) => [setting.id, contribution(setting, order)]),
      ),
    },
  };
  return `${JSON.stringify({ ...manifest, contributes }, null, 2)}\n`;
}

function menusOf(commands: [string, CommandSpec][]): Record<string, object[]> {
  const menus: Record<string, object[]> = {};
  for (const [command, { inPalette, menus: placements = [] }] of commands) {
    const palette =
      inPalette === undefined ? [] : [{ menu: 'commandPalette', when: String(inPalette) }];
    for (const { menu, ...item } of [...palette, ...placements])
      (menus[menu] ??= []).push({ command, ...item });
  }
  return menus;
}

function contribution(setting: Setting, order: number): object {
  const { description, ...schema } = setting.schema;
  return {
    ...schema,
    // The server checks these one by one, so its schema of the setting leaves them open.
    ...(setting.id === 'toolgate.ownTools' && TOOLS_SCHEMA),
    default: defaultOf(setting),
    markdownDescription: description,
    // Only the user's own settings count: a repository, or an agent in one, cannot widen policy.
    scope: 'application',
    order,
  };
}

/** The validator fills in the members of a map one by one; the editor needs them in its default. */
export function defaultOf({ schema }: Setting): unknown {
  if (!schema.properties) return schema.default;
  const members = Object.entries(schema.properties).map(([key, member]) => [key, member.default]);
  return Object.fromEntries(members);
}
