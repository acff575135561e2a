import { isDeepStrictEqual } from 'node:util';
import { PRODUCT } from '../../contract/product.ts';
import { isRecord } from '../../schema/json-schema.ts';
import type { Launch } from '../server/launch.ts';
import type { KnownClient } from './catalog.ts';
import type { Format } from './formats/format.ts';
import { jsonc } from './formats/jsonc.ts';
import { isOurKind, type Link, linkEntry, linkIn, TRANSPORT_KEYS } from './link.ts';

/** What a client's settings say of this server. A `different` entry starts something else. */
export type EntryState = 'absent' | 'current' | 'different' | 'disabled';

/** What a client may use. With no profile, everything. */
export interface Access {
  profile?: string;
}

/** The text of a client's settings, as far as our entry goes. */
export interface ClientSettings {
  state(wanted: Launch | Link): EntryState;
  /** If its entry is for a URL. */
  link?: Link;
  /** The profile that its entry names. */
  profile?: string;
  /** Keeps what the user has added to an entry that is there, and its profile unless told. */
  withEntry(launch: Launch, access?: Access): string;
  withLink(this: void, link: Link): string;
  withoutEntry(): string;
}

/** The two ways in which clients switch an entry off. */
const OFF = { disabled: true, enabled: false };

export async function formatOf(file: string): Promise<Format> {
  return file.endsWith('.toml') ? (await import('./formats/toml.ts')).toml : jsonc;
}

/** Throws the cause if the text is not settings that an entry can go in. */
export function clientSettings(client: KnownClient, format: Format, whole: string): ClientSettings {
  const section = client.section ?? 'mcpServers';
  const path = [section, PRODUCT.name];
  const mark = whole.startsWith('\ufeff') ? '\ufeff' : '';
  const text = whole.slice(mark.length);

  function read(source: string) {
    const { [section]: servers = {}, ...others } = format.parse(source);
    if (!isRecord(servers)) throw new Error(`its "${section}" does not map names to servers`);
    const { [PRODUCT.name]: entry, ...otherServers } = servers;
    return { entry, rest: [others, otherServers] };
  }
  const { entry, rest } = read(text);
  const oldArgs = isRecord(entry) && Array.isArray(entry.args) ? entry.args.map(String) : [];
  const had = splitProfile(oldArgs);
  const link = linkIn(client, entry);

  function stateOf(found: unknown, wanted: Launch | Link | undefined): EntryState {
    if (found === undefined) return 'absent';
    if (!isRecord(found) || !wanted) return 'different';
    const fits =
      'url' in wanted ? isDeepStrictEqual(linkIn(client, found), wanted) : starts(found, wanted);
    if (!fits) return 'different';
    return switchesOff(found).length > 0 ? 'disabled' : 'current';
  }

  /** A slip in an edit must not reach a file that holds someone's keys and history. */
  function checked(edited: string, expected: EntryState, wanted?: Launch | Link): string {
    const after = read(edited);
    if (stateOf(after.entry, wanted) === expected && isDeepStrictEqual(after.rest, rest))
      return mark + edited;
    throw new Error('its layout cannot be edited safely');
  }

  function updated(old: Record<string, unknown>, launch: Launch, access: Access): string {
    const { command, args } = launch;
    const changed = access.profile === had.profile ? {} : { args: withProfile(had.args, access) };
    const changes = [
      ...Object.entries(client.fields ?? {}).filter(([key]) => !(key in old)),
      ...Object.entries<unknown>(
        starts(old, launch) ? changed : { command, args: withProfile(args, access) },
      ),
      ...switchesOff(old).map(([key, off]) => [key, !off] as const),
    ].map(([key, value]) => ({ at: [...path, key], value }));
    for (const [name, value] of Object.entries(launch.env))
      changes.push({ at: [...path, 'env', name], value });
    return changes.reduce((edited, { at, value }) => format.set(edited, at, value), text);
  }

  /** A change of transport keeps the user's own keys, such as a list of tools. A stranger's go. */
  function replaced(fresh: Record<string, unknown>): string {
    const old = isRecord(entry) && (!link || isOurKind(link)) ? entry : {};
    const kept = Object.entries(old).filter(
      ([key]) => !TRANSPORT_KEYS.includes(key) && !(key in OFF),
    );
    return format.set(format.remove(text, path), path, { ...fresh, ...Object.fromEntries(kept) });
  }

  function stdioEntry({ command, args, env }: Launch, access: Access) {
    const line = { command, args: withProfile(args, access) };
    return { ...client.fields, ...line, ...(Object.keys(env).length > 0 && { env }) };
  }

  return {
    state: (wanted) => stateOf(entry, wanted),
    link,
    profile: had.profile,
    withEntry(launch, access = had) {
      // The keys of an entry for a URL would contradict ours.
      const isStdio = isRecord(entry) && typeof entry.command === 'string';
      const edited = isStdio
        ? updated(entry, launch, access)
        : replaced(stdioEntry(launch, access));
      return checked(edited, 'current', launch);
    },
    withLink(wanted) {
      if (stateOf(entry, wanted) === 'current') return whole;
      return checked(replaced(linkEntry(client, wanted)), 'current', wanted);
    },
    withoutEntry: () => checked(format.remove(text, path), 'absent'),
  };
}

export function withProfile(args: string[], { profile }: Access): string[] {
  return profile === undefined ? args : [...args, `--profile=${profile}`];
}

function splitProfile(args: string[]): Access & { args: string[] } {
  const at = args.findIndex((arg) => /^--profile(=|$)/.test(arg));
  const flag = args[at];
  if (flag === undefined) return { args };
  if (flag === '--profile') return { profile: args[at + 1], args: args.toSpliced(at, 2) };
  return { profile: flag.slice('--profile='.length), args: args.toSpliced(at, 1) };
}

/** Arguments after ours, such as `--root`, are the user's. */
function starts({ command, args, env }: Record<string, unknown>, launch: Launch): boolean {
  return (
    command === launch.command &&
    Array.isArray(args) &&
    launch.args.every((arg, index) => args[index] === arg) &&
    Object.entries(launch.env).every(([name, value]) => isRecord(env) && env[name] === value)
  );
}

function switchesOff(entry: Record<string, unknown>) {
  return Object.entries(OFF).filter(([key, off]) => entry[key] === off);
}
