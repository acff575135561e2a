import { unescape as decoded } from 'node:querystring';
import { wordsOf } from '../../../config/server-variables.ts';
import type { ServerSetting } from '../../../config/servers.ts';
import { isPlainHeader } from '../../../policy/redact.ts';
import type { Declared, Texts } from './declared.ts';
import { holdsKey, namesKey, partsOfArgument } from './keys.ts';
import { ENV, type Expanded, INPUT, mapTexts, withAnswers } from './variables.ts';

/** Where a secret's value comes from. */
export type Key = { value: string } | { variable: string };

export interface Conversion {
  /** Makes a secret of a key, and gives its name. `label` says what the key was called. */
  keep(this: void, label: string, key: Key): string;
  /** To the server's inputs. One that is not answered yet stays as it is written. */
  answers: ReadonlyMap<string, string>;
  /** What runs must all be in sight, so no part of it may go into a secret for its look alone. */
  isProposal: boolean;
}

/** It may have spaces, but none before an option or another path. */
const ABSOLUTE_PATH = /^([A-Za-z]:|~)?[\\/]\S*( [^-/\s]\S*)*$/;

type Target<Kind> = Declared['target'] & { kind: Kind };

/** The server as our settings have it, with no key in it. Throws what cannot be moved. */
export function toSetting(server: Expanded, conversion: Conversion): ServerSetting {
  const hidden = new Set(server.inputs.filter(({ secret }) => secret).map(({ id }) => id));
  const open = new Map([...conversion.answers].filter(([id]) => !hidden.has(id)));
  const target = mapTexts(server.target, (text) => withAnswers(text, open));
  const mover = moverOf(conversion, hidden);
  const launch = target.kind === 'local' ? local(target, mover) : remote(target, mover);
  return compact({ ...launch, timeout: server.timeout, disabled: server.disabled || undefined });
}

type Mover = ReturnType<typeof moverOf>;

function moverOf({ keep, answers, isProposal }: Conversion, hidden: Set<string>) {
  const isAsked = (text: string) =>
    [...text.matchAll(INPUT)].some(([, id]) => hidden.has(id ?? ''));
  const written = (text: string) => text.replaceAll(ENV, '').replaceAll(INPUT, '');
  const hasVariable = (text: string) => text.search(ENV) >= 0;
  const store = (label: string, text: string) => keep(label, { value: withAnswers(text, answers) });

  /** Beside a variable, a telling name is explained by that, and only the look of the rest counts. */
  function isInline(text: string, name?: string): boolean {
    if (written(text) === text) return holdsKey(text, name);
    return text.split(/\$\{[^{}]*\}/).some((part) => holdsKey(part.replace(/\S*[:=]\s*$/, '')));
  }

  function refuseIfHidden(where: string): void {
    if (isProposal)
      throw new Error(
        `it came with the repository, and ${where} looks like a key, so it cannot be shown whole`,
      );
  }

  return {
    keep,
    store,
    isAsked,
    isInline,
    hasVariable,
    refuseIfHidden,
    /** The text, with `{{name}}` for each variable and input, or for all of it if it `isKey`. */
    slotted(text: string, label: string, isKey: boolean, where: string): string {
      if (isKey && hasVariable(text)) throw new Error(`${where} joins a key with a variable`);
      if (isKey) return `{{${store(label, text)}}}`;
      return text
        .replaceAll(ENV, (_all, variable: string) => `{{${keep(variable, { variable })}}}`)
        .replaceAll(INPUT, (all, id: string) =>
          hidden.has(id) ? `{{${store(label || id, all)}}}` : all,
        );
    },
    /** For a place that takes no secret. */
    plain(text: string, where: string): string {
      if (isAsked(text)) throw new Error(`${where} holds a key, and takes no secret`);
      return text;
    },
  };
}

function local({ command, args, cwd, env }: Target<'local'>, mover: Mover): ServerSetting {
  if (/\s/.test(command) && args.length === 0 && !ABSOLUTE_PATH.test(command)) {
    // Some clients take a whole command line here.
    const [program, ...rest] = wordsOf(command) ?? [];
    if (!program) throw new Error('its command needs a shell');
    [command, args] = [program, rest];
  }
  if (/\s/.test(command) && holdsKey(command)) throw new Error('its command holds a key');

  const moved = args.map((word, index) => {
    const { label, lead, value } = partsOfArgument(word, args[index - 1]);
    const where = `argument ${index + 1}`;
    const isKey = mover.isInline(value, label);
    if (isKey) mover.refuseIfHidden(where);
    // A secret is masked in results, which a folder or a port should not be.
    const names = [label, ...[...value.matchAll(ENV)].map(([, name = '']) => name)];
    if (!isKey && !mover.isAsked(value) && !names.some(namesKey)) return word;
    return lead + mover.slotted(value, label, isKey, where);
  });

  const [plain, secrets, inheritEnv]: [Texts, Texts, string[]] = [{}, {}, []];
  for (const [name, text] of Object.entries(env)) {
    const variable = /^\$\{env:(\w+)\}$/.exec(text)?.[1];
    if (variable === name) inheritEnv.push(name);
    else if (variable && [name, variable].some(namesKey))
      secrets[name] = mover.keep(variable, { variable });
    else if (mover.isAsked(text) || mover.isInline(text, name)) {
      if (mover.hasVariable(text)) throw new Error(`its ${name} joins a key with a variable`);
      // A variable such as NODE_OPTIONS can run code.
      if (mover.isInline(text, name) && !namesKey(name)) mover.refuseIfHidden(name);
      secrets[name] = mover.store(name, text);
    } else plain[name] = text;
  }
  return {
    command: mover.plain(command, 'its command'),
    args: moved,
    cwd: cwd && mover.plain(cwd, 'its folder'),
    env: plain,
    inheritEnv,
    secrets,
  };
}

function remote({ url, sse, headers, oauth }: Target<'remote'>, mover: Mover): ServerSetting {
  const [, scheme, user, host = '', path = '', query] =
    /^(https?:\/\/)(?:([^/?#]*)@)?([^/?#]+)([^?#]*)(?:\?([^#]*))?/i.exec(url.trim()) ?? [];
  // Where its secrets and its sign-in go must not depend on which client started us.
  if (mover.hasVariable(mover.plain(scheme ? host : url, 'its host')))
    throw new Error('its host comes from a variable');
  if (!scheme || !(host.includes('${') || URL.canParse(scheme + host)))
    throw new Error('its URL is not a valid http or https address');

  const [plain, secretHeaders]: [Texts, Texts] = [{}, {}];
  if (user) {
    if (user.includes('${')) throw new Error('the password in its URL comes from a variable');
    const pair = Buffer.from(decoded(user.includes(':') ? user : `${user}:`)).toString('base64');
    secretHeaders.Authorization = `Basic {{${mover.store('basic', pair)}}}`;
  }
  for (const [name, text] of Object.entries(headers)) {
    // An empty Authorization would stand in the way of signing in.
    if (!text.trim()) continue;
    const lead = /^(Bearer|Basic|Token)\s+/i.exec(text)?.[0].replace(/\s+/, ' ') ?? '';
    const value = text.slice(lead.length).trim();
    const mayBeKey = !isPlainHeader(name) && /^(?=.*\d)[^\s$]{8,}$/.test(value);
    const isKey = mayBeKey || mover.isInline(value, lead ? 'token' : name);
    const slotted = mover.slotted(value, lead ? 'token' : name, isKey, `its ${name} header`);
    (slotted === value ? plain : secretHeaders)[name] = lead + slotted;
  }

  const inUrl = (text: string, label: string, isKey: boolean) =>
    mover.slotted(isKey ? decoded(text) : text, label, isKey, 'its URL');
  const segments = path.split('/').map((text) => inUrl(text, 'key', mover.isInline(decoded(text))));
  const parameters = query?.split('&').map((pair) => {
    const lead = pair.slice(0, pair.indexOf('=') + 1);
    const [name, text] = [lead.slice(0, -1), pair.slice(lead.length)];
    return lead + inUrl(text, name, mover.isInline(decoded(text), name));
  });

  const { clientId, clientSecret, scope } = oauth;
  const secret =
    clientSecret &&
    mover.slotted(
      clientSecret,
      'client-secret',
      !mover.hasVariable(clientSecret),
      'its client secret',
    );
  if (secret && !/^\{\{[^{}]+\}\}$/.test(secret))
    throw new Error('its client secret is built from a variable');
  return {
    type: sse ? 'sse' : undefined,
    url: scheme + host + segments.join('/') + (parameters ? `?${parameters.join('&')}` : ''),
    headers: plain,
    secretHeaders,
    oauth: compact({
      clientId: clientId && mover.plain(clientId, 'its client id'),
      clientSecret: secret?.slice(2, -2),
      scope: scope && mover.plain(scope, 'its scope'),
    }),
  };
}

function compact<T extends object>(setting: T): T {
  const isSet = (value: unknown) =>
    value !== undefined && (typeof value !== 'object' || Object.keys(value ?? {}).length > 0);
  return Object.fromEntries(Object.entries(setting).filter(([, value]) => isSet(value))) as T;
}
