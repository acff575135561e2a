import { fillSlots, SLOT } from '../../config/servers.ts';
import { Failure } from '../../contract/failure.ts';
import { SETTABLE_HEADER } from '../../contract/header.ts';
import { bytesOf } from '../../net/http/attach.ts';
import type { Headers } from '../../net/http/message.ts';
import { isSecretName } from '../../policy/redact.ts';
import { type Remote, requireConfidential } from './remote.ts';

const SCHEME = /^\w+ +/;
/** As the URL parser leaves it. */
const ESCAPED_SLOT = /(?:%7B|\{){2}(?:%20)*[\w-]+(?:%20)*(?:%7D|\}){2}/g;

/** One that was written into the settings, or taken from a variable. A short word is an option. */
function isCredential(name: string, value: string): boolean {
  return isSecretName(name) && value.replace(SCHEME, '').length >= 12;
}

/** The headers of the server's entry, with its secrets filled in. For its own origin only. */
export async function configuredHeaders(remote: Remote, signal: AbortSignal): Promise<Headers> {
  const { key, setting, url } = remote;
  const headers: Headers = {};

  for (const member of ['headers', 'secretHeaders'] as const) {
    for (const [name, template] of Object.entries(setting[member] ?? {})) {
      // Nothing is quoted: a whole header line may have been given as the name.
      const refuse = (problem: string) =>
        new Failure('CONFIG', `A header in servers.${key}.${member} ${problem}`);
      if (!SETTABLE_HEADER.test(name)) throw refuse('has a name that cannot be set.');

      let value = template;
      if (member === 'secretHeaders') {
        if (!SLOT.test(template)) throw refuse('names no secret. Write it as "Bearer {{name}}".');
        requireConfidential(remote, url);
        value = await fillSlots(template, (secret) => remote.secret(secret, signal));
      }
      if (member === 'headers' && isCredential(name, value)) {
        requireConfidential(remote, url);
        remote.mask.learn(value.replace(SCHEME, ''));
      }
      if (/(?!\t)\p{Cc}/u.test(value)) throw refuse('has a line break or control character.');
      headers[name.toLowerCase()] = bytesOf(value);
    }
  }
  return headers;
}

/**
 * Fills in the secrets that the entry's `url` names, in an address at the server's origin. The SDK
 * never sees them, so an SSE endpoint that it resolved against `url` has the same slots.
 */
export async function configuredUrl(remote: Remote, url: URL, signal: AbortSignal): Promise<URL> {
  const names = (remote.setting.url ?? '').split(SLOT).filter((_part, index) => index % 2);
  if (names.length === 0 || url.origin !== remote.url.origin) return url;
  requireConfidential(remote, url);
  const template = (url.pathname + url.search).replaceAll(ESCAPED_SLOT, decodeURI);
  const filled = await fillSlots(template, async (name) =>
    names.includes(name) ? encodeURIComponent(await remote.secret(name, signal)) : `{{${name}}}`,
  );
  return new URL(url.origin + filled);
}
