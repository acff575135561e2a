import { isDeepStrictEqual } from 'node:util';
import { PRODUCT } from '../../contract/product.ts';
import { isRecord } from '../../schema/json-schema.ts';
import type { Launch } from '../server/launch.ts';
import type { KnownClient } from './catalog.ts';
import type { Format } from './formats/format.ts';
import { jsonc } from './formats/jsonc.ts';

/** What a client's settings say of this server. A `different` entry starts something else. */
export type EntryState = 'absent' | 'current' | 'different' | 'disabled';

/** What a client may use. With no profile, everything. */
export interface Access {
  profile?: string;
}

/** The text of a client's settings, as far as our entry goes. */
export interface ClientSettings {
  state(launch: Launch): EntryState;
  /** The profile that its entry names. */
  profile?: string;
  /** Keeps what the user has added to an entry that is there, and its profile unless told. */
  withEntry(launch: Launch, access?: Access): string;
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

  /** A slip in an edit must not reach a file that holds someone's keys and history. */
  function checked(edited: string, expected: EntryState, launch?: Launch): string {
    const after = read(edited);
    if (stateOf(after.entry, launch) === expected && isDeepStrictEqual(after.rest, rest))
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

  function replaced({ command, args, env }: Launch): string {
    const fresh = { ...client.fields, command, args, ...(Object.keys(env).length > 0 && { env }) };
    return format.set(format.remove(text, path), path, fresh);
  }

  return {
    state: (launch) => stateOf(entry, launch),
    profile: had.profile,
    withEntry(launch, access = had) {
      // The keys of an entry for a URL would contradict ours.
      const isStdio = isRecord(entry) && typeof entry.command === 'string';
      const edited = isStdio
        ? updated(entry, launch, access)
        : replaced({ ...launch, args: withProfile(launch.args, access) });
      return checked(edited, 'current', launch);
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

function stateOf(entry: unknown, launch: Launch | undefined): EntryState {
  if (entry === undefined) return 'absent';
  if (!isRecord(entry) || !launch || !starts(entry, launch)) return 'different';
  return switchesOff(entry).length > 0 ? 'disabled' : 'current';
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
