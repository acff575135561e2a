import type { Config } from '../../config/schema.ts';
import type { ServerSetting } from '../../config/servers.ts';
import type { ServerStatus, ToolListing } from '../../contract/messages.ts';
import { dotted } from '../../contract/text.ts';
import type { Offered } from '../../contract/upstream.ts';
import type { Change } from '../../policy/pins.ts';
import { prefixed } from '../../policy/server-names.ts';
import type { Row } from '../views/row.ts';

export interface Known {
  config: Pick<Config, 'servers' | 'tools'>;
  /** Of the editor's own process, which alone knows of clashes and of the listings' true size. */
  status: ServerStatus | undefined;
}

/** A rule of thumb for JSON. Each model counts in its own way. */
const CHARACTERS_PER_TOKEN = 4;

export function tokens(size: number): string {
  const count = Math.ceil(size / CHARACTERS_PER_TOKEN);
  return `~${count < 1000 ? count : `${Number((count / 1000).toFixed(1))}k`} tokens`;
}

/** `size` is what the tool adds to a client's list, in characters. */
export function toolRow(
  key: string,
  setting: ServerSetting,
  offered: Offered,
  { config, status }: Known,
) {
  const name = prefixed(key, setting, offered.name);
  const id = `tool ${offered.name}`;
  const report = status?.servers[key];
  const { standing, reason } =
    report?.tools.find(({ original }) => original === offered.name) ?? {};
  if (standing === 'clash' || standing === 'unusable') {
    const description = standing === 'clash' ? 'name is taken' : 'set aside';
    const row: Row = {
      id,
      label: name,
      description,
      tooltip: [reason],
      icon: { name: 'warning', tone: 'warning' },
    };
    return { row, size: 0 };
  }

  const size = report?.sizes[name] ?? JSON.stringify(offered).length;
  const access = config.tools[name];
  const tool =
    status?.tools.find((each) => each.name === name) ??
    ({ ...offered, name } as unknown as ToolListing);
  const row: Row = {
    id,
    label: name,
    description: dotted(
      access === 'off' && 'off',
      access === 'ask' && 'asks every time',
      tokens(size),
    ),
    tooltip: [name, typeof offered.description === 'string' && offered.description],
    context: `tool:${name}`,
    checked: access !== 'off',
    subject: { kind: 'tool', tool },
  };
  return { row, size: row.checked ? size : 0 };
}

/** Its description is shown only in the review, where nothing in it is hidden. */
export function heldRow(key: string, { name, standing }: Change): Row {
  const isBlocked = standing === 'blocked';
  return {
    id: `tool ${name}`,
    label: name,
    description: isBlocked ? standing : `${standing} · held back`,
    tooltip: ['No client has this. Select to review it.'],
    icon: isBlocked ? { name: 'circle-slash', tone: 'muted' } : { name: 'shield', tone: 'warning' },
    context: isBlocked ? 'held:blocked' : 'held:waiting',
    command: 'toolgate.reviewHosted',
    subject: { kind: 'hosted', key, tool: name },
  };
}
