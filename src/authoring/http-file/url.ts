import { isSecretName } from '../../policy/redact.ts';
import { Unsupported } from '../imported.ts';
import { guardedPairs } from './body.ts';
import { type Claim, CREDENTIAL_NAME } from './credentials.ts';
import { type Inputs, VARIABLE } from './inputs.ts';

/** Scheme, login, host, path and query. `URL` would encode the slots, or refuse one in a host. */
const URL_PARTS = /^([^/]*:\/\/)?([^/?]*@)?([^/?#]*)([^?#]*)(?:\?([^#]*))?/s;

/** The template of a request's URL. `host` is its Host header, which a bare path needs. */
export function urlOf(target: string, host: string | undefined, inputs: Inputs, claim: Claim) {
  const whole = target.startsWith('/') && host ? host + target : target;
  const [, start = '', rest = ''] = /^((?:[^/?]*:\/\/)?[^/?]*)(.*)$/s.exec(whole) ?? [];
  const expanded = withScheme(inputs.expand(start, true) + inputs.expand(rest));
  const [, scheme = '', login, authority = '', written = '', query] =
    URL_PARTS.exec(expanded) ?? [];

  const origin = scheme + authority;
  const isHttp = /^https?:\/\/./i.test(origin) && URL.canParse(origin.replaceAll(VARIABLE, '1'));
  const isLeftToInput = !scheme && origin.startsWith('{{');
  if (!isHttp && !isLeftToInput)
    throw new Unsupported('It has no absolute https:// or http:// URL.');
  if (login && !claim({ user: '' }, login.slice(login.indexOf(':') + 1, -1))) {
    inputs.notes.push('The login in its URL is left out.');
  }

  const pairs = withoutCredential(query?.split('&') ?? [], claim);
  const path = guardedPath(written, inputs);
  const search = pairs.length > 0 ? `?${guardedPairs(pairs, inputs)}` : '';
  return { origin, path, url: origin + path + search };
}

/** Both clients take a bare host for plain HTTP, but for port 443. A slot may hold the scheme. */
function withScheme(url: string): string {
  if (/^[^/]*:\/\/|^\{\{[\w-]+\}\}(?![.:])/.test(url)) return url;
  return `${/^[^/]*:443(\/|$)/.test(url) ? 'https' : 'http'}://${url}`;
}

function withoutCredential(pairs: string[], claim: Claim): string[] {
  return pairs.filter((pair) => {
    const [, name = '', value = ''] = /^([^=]*)=(.*)$/s.exec(pair) ?? [];
    return !(CREDENTIAL_NAME.test(name) && claim({ query: name }, value));
  });
}

/** A segment may be a credential by its look, or by the one before it: `/token/a1b2c3d4`. */
function guardedPath(path: string, inputs: Inputs): string {
  const segments = path.split('/').map((segment, index, all) => {
    const isLabelled =
      isSecretName(all[index - 1] ?? '') && /\d/.test(segment) && segment.length > 7;
    return isLabelled || inputs.isCredential(segment) ? inputs.conceal('id', segment) : segment;
  });
  return segments.join('/');
}
