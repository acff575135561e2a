import type { ServerSetting } from '../../../config/servers.ts';
import { messageOf } from '../../../contract/failure.ts';
import { type Key, toSetting } from './convert.ts';
import { declaredBy } from './declared.ts';
import { isOurselves } from './ourselves.ts';
import type { Entry } from './sources.ts';
import { type Expanded, expand } from './variables.ts';

/** A server that could be hosted, however many clients have it. */
export interface Candidate {
  name: string;
  server: Expanded;
  /** Safe to show: `…` stands in the place of each secret's name. */
  shown: ServerSetting;
  entries: Entry[];
  /** Only a repository has it. */
  isProposal: boolean;
  /** Its key, if the settings have it already. */
  hostedAs?: string;
}

export interface Surroundings {
  userHome: string;
  hosted: Record<string, ServerSetting>;
}

const MAX_ENTRY_LENGTH = 64 * 1024;

/** Entries are one server if they start the same thing with the same keys. */
export function candidatesAmong(entries: Entry[], surroundings: Surroundings) {
  const found = new Map<string, Candidate>();
  const refused: { entry: Entry; cause: string }[] = [];
  for (const entry of entries) {
    try {
      if (JSON.stringify(entry.value ?? null).length > MAX_ENTRY_LENGTH)
        throw new Error('it is over 64 KB');
      if (isOurselves(entry)) {
        // In a client it is expected, and not worth a word.
        if (entry.source) continue;
        throw new Error('it is Toolgate itself');
      }
      const { identity, candidate } = candidateOf(entry, surroundings);
      const twin = found.get(identity);
      found.set(identity, twin ? merged(twin, candidate) : candidate);
    } catch (error) {
      refused.push({ entry, cause: messageOf(error) });
    }
  }
  return { candidates: [...found.values()], refused };
}

function candidateOf(entry: Entry, { userHome, hosted }: Surroundings) {
  const server = expand(declaredBy(entry), entry, userHome);
  const isProposal = entry.source?.repository !== undefined;
  const keys: Key[] = [];
  const keep = (_label: string, key: Key) => (keys.push(key), '…');
  const shown = toSetting(server, { keep, answers: new Map(), isProposal });
  const shape = shapeOf(shown);
  // Stored values are not read, so under another name the same shape may be another account.
  const hostedAs = Object.keys(hosted).find(
    (key) =>
      shapeOf(hosted[key] ?? {}) === shape && (keys.length === 0 || key === keyFor(entry.name)),
  );
  return {
    identity: JSON.stringify([shape, keys.map((key) => JSON.stringify(key)).sort()]),
    candidate: { name: entry.name, server, shown, entries: [entry], isProposal, hostedAs },
  };
}

function merged(first: Candidate, second: Candidate): Candidate {
  const both = (member: 'off' | 'notes') => [
    ...new Set([...first.server[member], ...second.server[member]]),
  ];
  return {
    ...first,
    server: {
      ...first.server,
      disabled: first.server.disabled && second.server.disabled,
      timeout: first.server.timeout ?? second.server.timeout,
      off: both('off'),
      notes: both('notes'),
    },
    entries: [...first.entries, ...second.entries],
    isProposal: first.isProposal && second.isProposal,
    hostedAs: first.hostedAs ?? second.hostedAs,
  };
}

/** What is started, whatever the order of its members and the names of its secrets. */
function shapeOf(setting: ServerSetting): string {
  const { command, args = [], cwd, env, inheritEnv = [], secrets = {}, url } = setting;
  const pairs = (texts = {}) => Object.entries(texts).map(String).sort();
  const headers = Object.entries({ ...setting.headers, ...setting.secretHeaders });
  return JSON.stringify([
    [command, args.filter((word, index) => index > 0 || !/^(-y|--yes)$/.test(word)), cwd],
    [pairs(env), inheritEnv.toSorted(), Object.keys(secrets).sort()],
    [
      url?.replace(/\/$/, ''),
      headers.map(([name, text]) => `${name.toLowerCase()} ${text}`).sort(),
    ],
    setting.oauth?.clientId,
  ]).replaceAll(/\{\{[^{}]*\}\}/g, '{{}}');
}

/** A client's name for a server, as a key that is also a short prefix. */
export function keyFor(name: string): string {
  const last = name.split('/').findLast(Boolean) ?? '';
  const slug = last
    .normalize('NFKD')
    .toLowerCase()
    .replaceAll(/\p{M}/gu, '')
    .replaceAll(/[^a-z\d_]+/g, '-');
  return slug.slice(0, 24).replaceAll(/^[-_]+|[-_]+$/g, '') || 'server';
}
