import { EDITOR_CLIENT } from '../../contract/product.ts';
import { dotted, formatCount, formatTime } from '../../contract/text.ts';
import type { Live } from '../../store/live.ts';
import type { Content, Icon, Row } from '../views/row.ts';
import { isNamedFor } from './client-tokens.ts';
import { hasEntry, type LinkFault, type Surveyed, tokenIn } from './survey.ts';

/** `token` names the one that it came with, over HTTP. */
export type Session = Live<'server'> & { token?: string };

export function sessionsOverHttp({ visitors, pid }: Live<'listener'>): Session[] {
  return visitors.map(({ client, token, since }) => {
    return { kind: 'server', client: client ?? 'json-rpc', token, since, pid };
  });
}

/** The editor, if its own agent is served through its API. */
export interface OwnEditor {
  name: string;
  scheme: string;
}

const STANDINGS: Record<Surveyed['state'], { text: string; icon: Icon; hint?: string }> = {
  current: {
    text: 'configured',
    icon: { name: 'check' },
    hint: 'It connects when it next starts.',
  },
  absent: { text: 'not configured', icon: { name: 'circle-large-outline', tone: 'muted' } },
  different: {
    text: 'entry differs',
    icon: { name: 'warning', tone: 'warning' },
    hint: 'Its "toolgate" entry is out of date, or belongs to another editor. Connect updates it.',
  },
  disabled: {
    text: 'switched off',
    icon: { name: 'circle-slash', tone: 'muted' },
    hint: 'The entry is switched off in the client. Connect switches it on.',
  },
  unreadable: { text: 'settings unreadable', icon: { name: 'error', tone: 'bad' } },
};

const LINK_FAULTS: Record<LinkFault, { text: string; hint: string }> = {
  foreign: {
    text: "another server's URL",
    hint: 'Its "toolgate" entry has a URL, and no token of Toolgate. Connect replaces it.',
  },
  unknownToken: {
    text: 'token unknown',
    hint: 'Its token was revoked, or belongs to another editor or service. Connect replaces it.',
  },
  notServed: {
    text: 'URL not served',
    hint: 'This editor is not listening: see toolgate.editor.listen and toolgate.editor.port.',
  },
  moved: { text: 'URL out of date', hint: 'This editor listens elsewhere. Connect updates it.' },
};

export function describeStanding(surveyed: Surveyed) {
  const standing = STANDINGS[surveyed.state];
  if (surveyed.state === 'unreadable') return standing;
  if (surveyed.fault) return { ...standing, ...LINK_FAULTS[surveyed.fault] };
  return { ...standing, text: dotted(standing.text, surveyed.token && 'URL') };
}

const CONNECTED: Icon = { name: 'pass-filled', tone: 'good' };
const LISTED_SESSIONS = 10;

/** Leaves out the editor that needs no entry, unless it has one anyway. */
export function outsideClients(all: Surveyed[], own: OwnEditor | undefined): Surveyed[] {
  return all.filter((each) => !own || each.client.editor !== own.scheme || hasEntry(each));
}

export const isAgent = ({ client, token }: Session) =>
  client !== EDITOR_CLIENT || token !== undefined;

/** No rows, and so the welcome text, until some client is found or connects. */
export function clientsContent(all: Surveyed[], live: Session[], own?: OwnEditor): Content {
  const outside = outsideClients(all, own);
  const sessions = live.filter(isAgent).sort((a, b) => a.since - b.since);

  /** The id of a session's row. A name is only what the client calls itself, so a token outranks it. */
  function rowOf({ client: name, token }: Session): string {
    if (token !== undefined) {
      const holder =
        outside.find((each) => tokenIn(each) === token) ??
        outside.find(({ client }) => isNamedFor(client, token));
      return holder?.client.id ?? `named ${token}`;
    }
    const known = all.find(({ client }) => client.announces.test(name));
    if (name === own?.name || (known && !outside.includes(known))) return 'editor';
    return known?.client.id ?? `named ${name}`;
  }
  const sessionsOf = (id: string) => sessions.filter((session) => rowOf(session) === id);

  const known = outside
    .filter(({ client, found }) => found || sessionsOf(client.id).length > 0)
    .sort((a, b) => Number(hasEntry(b)) - Number(hasEntry(a)))
    .map(clientRow);
  const others = [...new Set(sessions.map(rowOf))]
    .filter((id) => id.startsWith('named '))
    .map((id): Row => ({ id, label: id.slice('named '.length) }));
  if (known.length + sessions.length === 0) return { rows: [] };

  const rows = [...(own ? [editorRow(own)] : []), ...others, ...known].map((row) =>
    withSessions(row, sessionsOf(row.id)),
  );
  const connected = rows.filter(({ icon }) => icon === CONNECTED);
  return {
    rows: [...connected, ...rows.filter((row) => !connected.includes(row))],
    description: connected.length > 0 ? `${connected.length} connected` : undefined,
  };
}

function editorRow({ name }: OwnEditor): Row {
  return {
    id: 'editor',
    label: 'This editor',
    description: 'built in',
    tooltip: [`The agent of ${name} needs no set-up.`],
    icon: { name: 'check' },
  };
}

function clientRow(surveyed: Surveyed): Row {
  const { client, file, state } = surveyed;
  const { text, icon, hint } = describeStanding(surveyed);
  return {
    id: client.id,
    label: client.name,
    description: text,
    tooltip: [file, surveyed.state === 'unreadable' ? `Cannot be read: ${surveyed.cause}.` : hint],
    icon,
    context: `client:${state}`,
  };
}

function withSessions(row: Row, sessions: Session[]): Row {
  if (sessions.length === 0) return row;
  const isSetUp = !row.context || row.context === 'client:current';
  return {
    ...row,
    description: dotted(
      'connected',
      sessions.some(({ token }) => token) && 'HTTP',
      sessions.length > 1 && formatCount(sessions.length, 'session'),
      !isSetUp && row.description,
    ),
    tooltip: [
      ...(row.tooltip ?? []).slice(0, isSetUp ? 1 : undefined),
      ...sessions
        .slice(0, LISTED_SESSIONS)
        .map(
          ({ client, since, pid, token }) =>
            `"${client}" since ${formatTime(since)}, ${token ? `token ${token}` : `server pid ${pid}`}`,
        ),
    ],
    icon: CONNECTED,
  };
}
