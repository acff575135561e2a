import type { Config } from '../../config/schema.ts';
import type { ServerSetting } from '../../config/servers.ts';
import type { HostedStatus, ServerStatus, ToolListing } from '../../contract/messages.ts';
import { dotted, formatCount, formatTime } from '../../contract/text.ts';
import type { Offered } from '../../contract/upstream.ts';
import type { Change } from '../../policy/pins.ts';
import { prefixed } from '../../policy/server-names.ts';
import type { ServerCopy } from '../../store/servers/states.ts';
import type { Content, Icon, Row } from '../views/row.ts';
import { maskedLine } from './launch-line.ts';
import { type Listing, undecided } from './listing.ts';

export interface Board {
  config: Pick<Config, 'servers' | 'tools'>;
  listings: ReadonlyMap<string, Listing | undefined>;
  /** Of every process, each with the name of its client. */
  copies: (ServerCopy & { client?: string })[];
  /** Of the editor's own process, which alone knows of clashes and of the listings' true size. */
  status: ServerStatus | undefined;
  now: number;
}

const SLOW_MS = 5000;
/** A rule of thumb for JSON. Each model counts in its own way. */
const CHARACTERS_PER_TOKEN = 4;
const MAX_TOOL_ROWS = 500;
const LISTED_COPIES = 10;

interface Standing {
  text: string;
  icon: Icon;
  /** Worth naming beside the view's title. */
  trouble?: true;
  reason?: string;
}

export function serversContent(board: Board): Content {
  const servers = Object.entries(board.config.servers).map(([key, setting]) =>
    serverRow(key, setting, board),
  );
  const troubles = servers.flatMap(({ trouble }) => trouble ?? []);
  const size = servers.reduce((sum, server) => sum + server.size, 0);
  return {
    rows: servers.map(({ row }) => row),
    description: dotted(...troubles) || (size > 0 ? tokens(size) : undefined),
  };
}

function tokens(size: number): string {
  const count = Math.ceil(size / CHARACTERS_PER_TOKEN);
  return `~${count < 1000 ? count : `${Number((count / 1000).toFixed(1))}k`} tokens`;
}

function serverRow(key: string, setting: ServerSetting, board: Board) {
  const listing = setting.disabled ? undefined : board.listings.get(key);
  const status = board.status?.servers[key];
  const copies = board.copies.filter((copy) => copy.key === key);
  const { text, icon, trouble, reason } = standingOf(setting, copies, status, board.now);
  const tools = (listing?.tools ?? []).map((tool) => {
    const change = listing?.changes.find(({ name }) => name === tool.name);
    return change ? { row: heldRow(key, change), size: 0 } : toolRow(key, setting, tool, board);
  });
  const on = tools.filter(({ row }) => row.checked).length;
  const size = tools.reduce((sum, tool) => sum + tool.size, 0);
  const waiting = undecided(listing).length;
  const subject = { kind: 'hosted', key } as const;
  const needsSignIn = copies.some(({ state }) => state.kind === 'signInNeeded');

  const problem: Row[] = reason
    ? [
        {
          id: 'problem',
          label: reason,
          tooltip: [reason, 'Select to see its log.'],
          icon: { name: 'output' },
          command: 'toolgate.showHostedLog',
          subject,
        },
      ]
    : [];
  const rest = tools.length - MAX_TOOL_ROWS;
  // The server's instructions are pinned too, and have a row only while they are held back.
  const others =
    listing?.changes.filter(({ name }) => !listing.tools.some((tool) => tool.name === name)) ?? [];
  const rows = [
    ...others.map((change) => heldRow(key, change)),
    ...tools.map(({ row }) => row),
  ].sort((a, b) => Number(isWaiting(b)) - Number(isWaiting(a)));
  const row: Row = {
    id: `server ${key}`,
    label: key,
    description: dotted(
      text,
      waiting > 0 && `${waiting} to review`,
      listing && (on < tools.length ? `${on} of ` : '') + formatCount(tools.length, 'tool'),
      size > 0 && tokens(size),
    ),
    tooltip: [maskedLine(setting), reason, ...copies.slice(0, LISTED_COPIES).map(describeCopy)],
    icon: waiting > 0 && !trouble ? { name: 'shield', tone: 'warning' } : icon,
    context: [
      'hosted',
      setting.disabled ? 'off' : 'on',
      setting.url && 'remote',
      needsSignIn && 'signIn',
      waiting > 0 && 'review',
    ]
      .filter(Boolean)
      .join(':'),
    checked: !setting.disabled,
    subject,
    children: [
      ...problem,
      ...rows.slice(0, MAX_TOOL_ROWS),
      ...(rest > 0 ? [{ id: 'rest', label: `${formatCount(rest, 'more tool')} not shown` }] : []),
    ],
  };
  const headline = trouble ? `${key} ${text}` : waiting > 0 ? `${key} to review` : undefined;
  return { row, size, trouble: headline };
}

const isWaiting = ({ context }: Row) => context === 'held:waiting';

/** The worst of its copies, so that one client's trouble is not hidden by another's health. */
function standingOf(
  setting: ServerSetting,
  copies: Board['copies'],
  status: HostedStatus | undefined,
  now: number,
): Standing {
  if (setting.disabled) return { text: 'disabled', icon: { name: 'circle-slash', tone: 'muted' } };
  const those = (kind: string) => copies.filter(({ state }) => state.kind === kind);
  const running = those('running').length;

  if (those('signInNeeded').length > 0)
    return { text: 'needs sign-in', icon: { name: 'key', tone: 'warning' }, trouble: true };
  const [failed] = those('failed').sort((a, b) => b.since - a.since);
  if (failed?.state.kind === 'failed') {
    const text = running > 0 ? `failed for ${failed.client ?? 'one client'}` : 'failed';
    return {
      text,
      icon: { name: 'error', tone: 'bad' },
      trouble: true,
      reason: failed.state.reason,
    };
  }
  const starting = those('starting');
  if (starting.some(({ since }) => now - since >= SLOW_MS))
    return { text: 'slow to start', icon: { name: 'watch', tone: 'warning' }, trouble: true };
  if (starting.length > 0) return { text: 'starting', icon: { name: 'loading~spin' } };

  const reason = status?.problem;
  const text = running > 1 ? `running for ${running} clients` : running > 0 ? 'running' : 'idle';
  if (reason) return { text, icon: { name: 'warning', tone: 'warning' }, reason };
  return {
    text,
    icon:
      running > 0
        ? { name: 'pass-filled', tone: 'good' }
        : { name: 'circle-large-outline', tone: 'muted' },
  };
}

function describeCopy({ client, pid, state, since }: Board['copies'][number]): string {
  const doing = state.kind === 'signInNeeded' ? 'needs sign-in' : state.kind;
  const child = state.kind === 'running' && state.childPid ? `, pid ${state.childPid}` : '';
  return `For ${client ? `"${client}"` : `process ${pid}`}: ${doing} since ${formatTime(since)}${child}`;
}

function toolRow(key: string, setting: ServerSetting, offered: Offered, { config, status }: Board) {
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
function heldRow(key: string, { name, standing }: Change): Row {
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
