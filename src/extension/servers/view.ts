import type { ServerSetting } from '../../config/servers.ts';
import { dotted, formatCount } from '../../contract/text.ts';
import type { Content, Row } from '../views/row.ts';
import { maskedLine } from './launch-line.ts';
import { type Listing, undecided } from './listing.ts';
import { type Copy, describeCopy, standingOf } from './standing.ts';
import { heldRow, type Known, tokens, toolRow } from './tool-rows.ts';

interface Board extends Known {
  listings: ReadonlyMap<string, Listing | undefined>;
  copies: Copy[];
  now: number;
}

const MAX_TOOL_ROWS = 500;
const LISTED_COPIES = 10;

export function serversContent(board: Board): Content {
  const servers = Object.entries(board.config.servers).map(([key, setting]) =>
    serverRow(key, setting, board),
  );
  const headlines = dotted(...servers.map(({ headline }) => headline));
  const size = servers.reduce((sum, server) => sum + server.size, 0);
  return {
    rows: servers.map(({ row }) => row),
    description: headlines || (size > 0 ? tokens(size) : undefined),
  };
}

function serverRow(key: string, setting: ServerSetting, board: Board) {
  const listing = setting.disabled ? undefined : board.listings.get(key);
  const status = board.status?.servers[key];
  const copies = board.copies.filter((copy) => copy.key === key);
  const { text, icon, trouble, reason } = standingOf(setting, copies, status, board.now);
  const { rows, count, size } = contentsOf(key, setting, listing, board);
  const on = rows.filter((row) => row.checked).length;
  const waiting = undecided(listing).length;
  const needsSignIn = copies.some(({ state }) => state.kind === 'signInNeeded');
  const rest = rows.length - MAX_TOOL_ROWS;

  const row: Row = {
    id: `server ${key}`,
    label: key,
    description: dotted(
      text,
      waiting > 0 && `${waiting} to review`,
      listing && (on < count ? `${on} of ` : '') + formatCount(count, 'tool'),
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
    subject: { kind: 'hosted', key },
    children: [
      ...(reason ? [problemRow(key, reason)] : []),
      ...rows.slice(0, MAX_TOOL_ROWS),
      ...(rest > 0 ? [{ id: 'rest', label: `${formatCount(rest, 'more tool')} not shown` }] : []),
    ],
  };
  const headline = trouble ? text : waiting > 0 && 'to review';
  return { row, size, headline: headline && `${key} ${headline}` };
}

const isWaiting = ({ context }: Row) => context === 'held:waiting';

/** The rows under a server, with those that wait for review first. */
function contentsOf(
  key: string,
  setting: ServerSetting,
  listing: Listing | undefined,
  board: Board,
) {
  const { tools: offered = [], changes = [] } = listing ?? {};
  const tools = offered.map((tool) => {
    const change = changes.find(({ name }) => name === tool.name);
    return change ? { row: heldRow(key, change), size: 0 } : toolRow(key, setting, tool, board);
  });
  // The server's instructions are pinned too, and have a row only while they are held back.
  const others = changes.filter(({ name }) => !offered.some((tool) => tool.name === name));
  const rows = [...others.map((change) => heldRow(key, change)), ...tools.map(({ row }) => row)];
  return {
    rows: rows.toSorted((a, b) => Number(isWaiting(b)) - Number(isWaiting(a))),
    count: tools.length,
    size: tools.reduce((sum, tool) => sum + tool.size, 0),
  };
}

function problemRow(key: string, reason: string): Row {
  return {
    id: 'problem',
    label: reason,
    tooltip: [reason, 'Select to see its log.'],
    icon: { name: 'output' },
    command: 'toolgate.showHostedLog',
    subject: { kind: 'hosted', key },
  };
}
