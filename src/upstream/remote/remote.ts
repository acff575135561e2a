import type { ServerSetting } from '../../config/servers.ts';
import { Failure } from '../../contract/failure.ts';
import { lazy } from '../../contract/lazy.ts';
import type { HttpRequest } from '../../net/http/message.ts';
import { openStreams, type Streamed } from '../../net/http/stream.ts';
import { isLoopback } from '../../net/proxy.ts';
import type { Scope, Services } from '../../net/scope.ts';
import { parseRule } from '../../policy/rule.ts';
import { hostOf } from '../../policy/target.ts';
import type { Settings } from '../../store/config-file.ts';
import type { Home } from '../../store/home.ts';
import { signInOf } from '../../store/servers/sign-ins.ts';
import { openMask } from '../mask.ts';
import { namedSecret } from '../named-secret.ts';

export interface RemoteServices extends Services {
  home: Home;
  /** As they stand now. Asked for each request, so that a new deny rule applies at once. */
  settings(): Promise<Settings>;
}

/** A replaced token may still be valid. The bound is for a session of many refreshes. */
const MAX_MASKED = 32;

export type Remote = ReturnType<typeof openRemote>;

/** A remote server, and the way out to it and to the addresses that it names. */
export function openRemote(key: string, setting: ServerSetting, services: RemoteServices) {
  const url = addressOf(key, setting);
  const streams = openStreams();
  const mask = openMask(MAX_MASKED);
  const ownOrigin = lazy(() => parseRule(url.origin, 'allow'));

  /** Being in the settings counts as an allow rule for its origin, so a deny rule still wins. */
  async function scopeFor(signal: AbortSignal): Promise<Scope> {
    return {
      ...services,
      settings: await services.settings(),
      signal,
      approved: [await ownOrigin()],
      note: () => {},
      // A connection serves many calls, so there is no one call to hold for the user.
      ask: async () => ({ kind: 'unasked' }),
    };
  }

  return {
    key,
    setting,
    url,
    home: services.home,
    mask,
    signIn: signInOf(services.home, key, services.env),
    scopeFor,
    close: () => streams.close(),

    async send(request: HttpRequest, signal: AbortSignal): Promise<Streamed> {
      return streams.send(await scopeFor(signal), request);
    },

    async secret(name: string, signal: AbortSignal): Promise<string> {
      const secret = namedSecret(key, name, await services.settings());
      const value = await services.readSecret(secret, signal);
      mask.learn(value);
      return value;
    },
  };
}

/** A refusal never quotes the URL, which may hold a key. */
function addressOf(key: string, setting: ServerSetting): URL {
  const refuse = (problem: string) => new Failure('CONFIG', `servers.${key}.url ${problem}`);
  const url = URL.parse(setting.url ?? '');
  if (!url || !/^https?:$/.test(url.protocol)) throw refuse('is not an https:// or http:// URL.');
  if (url.username || url.password) {
    throw refuse('holds a user name or password. Send it by secretHeaders instead.');
  }
  url.hash = '';
  return url;
}

export function isConfidential(url: URL): boolean {
  return url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(hostOf(url)));
}

/** Refuses to take credentials where they could be read on the way. */
export function requireConfidential({ key }: Pick<Remote, 'key'>, url: URL): void {
  if (isConfidential(url)) return;
  const place = `${url.protocol}//${url.host}`;
  const rule = 'Credentials go only over HTTPS, or over HTTP to this machine';
  throw new Failure('DENIED', `${rule}, so "${key}" cannot use them at ${place}.`);
}
